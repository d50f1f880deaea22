"""The result of `walkaway check` as the terminal shows it."""

from rich.console import Console

from walkaway.cli.terminal import console, plain, print_json, table
from walkaway.core.serialization import as_json
from walkaway.stats.formatting import MISSING, percent, signed
from walkaway.workflows.check.check_result import CaseResult, CheckResult, PlantedRun, Score, SuiteRun
from walkaway.workflows.check.rubric import GraderAgreement

_CHARACTERS_SHOWN = 100


def show_check(result: CheckResult, is_json: bool) -> None:
    out = console(stderr=is_json)
    for ran in result.suites:
        _show_suite(out, ran)
    if result.planted:
        _show_planted(out, result.planted)
    out.print()
    for note in result.notes:
        out.print(plain(f"Note: {note}", "yellow"), soft_wrap=not out.is_terminal)
    calls = result.calls
    out.print(plain(f"Calls: {calls.made:,} made, {calls.cached:,} from the cache, {calls.failed:,} failed."))
    if is_json:
        print_json(as_json(result))


def _show_suite(out: Console, ran: SuiteRun) -> None:
    out.print(plain(f"\nSuite {ran.suite}, on {ran.target} ({ran.model}): {ran.verdict}", "bold"))
    scores = {"ordinary": ran.ordinary, "boundary": ran.boundary}
    rows = [(kind, *_score_cells(score)) for kind, score in scores.items() if score.verdict]
    out.print(table(("Cases", "Faults", "Skipped", "Passed", "Must pass", "Result"), rows))
    if found := [_case_cells(case) for case in ran.cases if case.status != "passed"]:
        out.print(table(("Case", "Kind", "Result", "Why", "Output"), found, numeric=False))
    if ran.grader:
        out.print(plain(_describe_grader(ran.grader)))
    if ran.note:
        out.print(plain(ran.note, "dim"))


def _score_cells(score: Score) -> tuple[str, ...]:
    return (
        f"{score.faults} in {score.run} run",
        str(score.skipped),
        percent(1 - score.faults / score.run if score.run else None),
        percent(score.required_share),
        str(score.verdict),
    )


def _case_cells(case: CaseResult) -> tuple[str, ...]:
    output = " ".join((case.output or "").split())
    if len(output) > _CHARACTERS_SHOWN:
        output = f"{output[:_CHARACTERS_SHOWN]}…"
    if case.stage and f'"{case.stage}"' not in output:
        output = f"({case.stage}) {output}"
    return case.name, case.boundary or "ordinary", case.status, "; ".join(case.reasons), output


def _describe_grader(grader: GraderAgreement) -> str:
    if not grader.labels:
        return f"The grader ({grader.model}) is unchecked: the suite gives no [[labels]]."
    return (
        f"The grader ({grader.model}) agrees with {grader.agreed} of {grader.labels} labels: "
        f"{grader.wrongly_passed} wrongly passed, {grader.wrongly_failed} wrongly failed, "
        f"{grader.unanswered} unanswered."
    )


def _show_planted(out: Console, planted: PlantedRun) -> None:
    title = (
        f"\nPlanted faults: verdicts of {planted.repetitions} audits of {planted.conversations:,} "
        f"conversations each, drawn from run {planted.run_id}"
    )
    out.print(plain(title, "bold"))
    rows = [
        (
            f"{fault.name}: {fault.size}",
            *(
                MISSING if size is None else signed(size)
                for size in (fault.marginal_bias, fault.excess_delta)
            ),
            *(percent(share, 0) for share in fault.verdicts.values()),
            (fault.caught_by or "").replace("_", " "),
        )
        for fault in planted.faults
    ]
    out.print(
        table(("Fault", "Marginal bias", "Excess Δ", "Fail", "Inconclusive", "Pass", "Fails most"), rows)
    )
