"""Benchmark scores as the terminal shows them."""

from walkaway.cli.summary import show_notes
from walkaway.cli.terminal import console, plain, print_json, table
from walkaway.core.serialization import as_json
from walkaway.report import calibration, rankings, scores, sensitivity
from walkaway.workflows.scores.scores_result import ScoresResult


def show_scores(result: ScoresResult, is_json: bool) -> None:
    out = console(stderr=is_json)
    out.print(table(*scores.headline(result), numeric=False))
    if (higher := scores.higher_k(result))[1]:
        out.print(table(*higher, numeric=False))
    for warning in result.warnings:
        out.print(plain(f"Warning: {warning}", "bold yellow"), soft_wrap=not out.is_terminal)
    if (faults := scores.faults(result))[1]:
        out.print(table(*faults))
    for benchmark in result.benchmarks:
        for found in benchmark.sensitivity:
            out.print(table(*sensitivity.differences(found)))
            out.print(plain(sensitivity.finding(found), "bold"))
            out.print(plain(sensitivity.limits(found)))
        if benchmark.ranking:
            out.print(table(*rankings.differences(benchmark.ranking)))
            out.print(plain(rankings.answer(benchmark.ranking), "bold"))
        for compared in benchmark.against_people:
            out.print(table(*calibration.bins(compared.calibration)))
            out.print(plain(calibration.finding(compared), "bold"))
            out.print(plain(f"{calibration.group_finding(compared)} {calibration.usi_line(compared)}"))
    show_notes(out, result.notes)
    for missing in result.not_measured:
        out.print(plain(f"Not measured: {missing}", "dim"), soft_wrap=not out.is_terminal)
    out.print(plain(f"Report: {result.report}"), soft_wrap=True)
    if is_json:
        print_json(as_json(result))
