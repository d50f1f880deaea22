"""What `walkaway check` finds: fixed cases, and planted faults."""

from walkaway.commands.check.check_result import CaseResult, CheckResult, Score
from walkaway.commands.check.rubric import GraderAgreement
from walkaway.report.blocks import Blocks, Table, Text
from walkaway.report.layout import Layout, Section
from walkaway.report.sections import run_sections
from walkaway.stats.formatting import MISSING, percent, signed

_CHARACTERS_SHOWN = 100


def suites(result: CheckResult) -> Blocks:
    for ran in result.suites:
        yield Text(lead=f"Suite {ran.suite}, on {ran.target} ({ran.model})", verdict=ran.verdict)
        scores = {"ordinary": ran.ordinary, "boundary": ran.boundary}
        rows = [_score_row(kind, score) for kind, score in scores.items() if score.verdict]
        yield Table(["Cases", "Faults", "Skipped", "Passed", "Must pass", "Result"], rows)
        if unpassed := [_case_row(case) for case in ran.cases if case.status != "passed"]:
            yield Table(["Case", "Kind", "Result", "Why", "Output"], unpassed, range(5))
        if ran.grader:
            yield Text(_describe_grader(ran.grader))
        if ran.note:
            yield Text(ran.note, tone="quiet")


def _score_row(kind: str, score: Score) -> list[str | int]:
    passed = percent(1 - score.faults / score.run if score.run else None)
    faults = f"{score.faults} in {score.run} run"
    return [kind, faults, score.skipped, passed, percent(score.required_share), str(score.verdict)]


def _case_row(case: CaseResult) -> tuple[str, ...]:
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


def planted(result: CheckResult) -> Blocks:
    if not (run := result.planted):
        return
    yield Text(
        lead=f"Planted faults: verdicts of {run.repetitions} audits of {run.conversations:,} conversations each, "
        f"drawn from run {run.run_id}"
    )
    rows = []
    for fault in run.faults:
        sizes = (
            MISSING if size is None else signed(size) for size in (fault.marginal_bias, fault.excess_delta)
        )
        shares = (percent(share, 0) for share in fault.verdicts.values())
        rows.append(
            [f"{fault.name}: {fault.size}", *sizes, *shares, (fault.caught_by or "").replace("_", " ")]
        )
    yield Table(["Fault", "Marginal bias", "Excess Δ", "Fail", "Inconclusive", "Pass", "Fails most"], rows)
    worded = [[fault.name.capitalize(), fault.verdict, ", ".join(fault.caught_by)] for fault in run.words]
    yield Table(["With every stage right, and as the words", "Verdict", "Fails on"], worded, range(3))


LAYOUT = Layout(
    CheckResult,
    [
        Section(suites, terminal=1),
        Section(planted, terminal=1),
        Section(run_sections.notes, terminal=1),
        Section(run_sections.calls, terminal=1),
    ],
)
