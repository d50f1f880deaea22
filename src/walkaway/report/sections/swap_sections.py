"""A swap's answer: the candidate against the incumbent, criterion by criterion."""

from walkaway.criteria.closeness import Change
from walkaway.criteria.verdict import Verdict
from walkaway.engine.audit.advice import to_grow
from walkaway.engine.audit.audit_result import AuditResult, Swap
from walkaway.engine.audit.main_reason import change_between
from walkaway.report.blocks import Blocks, Heading, Table, Text, finding, next_step_text
from walkaway.stats.formatting import MISSING, confidence, signed

_CLEAR = ("worse", "better")
_HEADLINES = {
    "better": "{} plays the customer better than {}.",
    "worse": "{} plays the customer worse than {}.",
    "equivalent": "{} plays the customer as well as {}.",
    "inconclusive": "It is not yet known whether {} plays the customer as well as {}.",
}
_TONES: dict[str, Verdict] = {
    "better": "pass",
    "equivalent": "pass",
    "worse": "fail",
    "inconclusive": "inconclusive",
}


def headline_of(swap: Swap) -> str:
    return _HEADLINES[swap.verdict].format(f"“{swap.model}”", f"“{swap.incumbent_model}”")


def in_what(swap: Swap) -> str:
    uses = {
        status: dict.fromkeys(change.use for change in swap.criteria if change.status == status)
        for status in _CLEAR
    }
    return " ".join(f"It is {status} in: {'; '.join(found)}." for status, found in uses.items() if found)


def answer(result: AuditResult) -> Blocks:
    if not (swap := result.swap):
        return
    paragraphs = [Text(lead=headline_of(swap), tone=_TONES[swap.verdict])]
    sides = (result.simulators[swap.incumbent], result.simulators[swap.candidate])
    statuses = {change.status for change in swap.criteria}
    if status := next((status for status in _CLEAR if status in statuses), None):
        doubt = " It could still be worse in something else." * (swap.verdict == "inconclusive")
        paragraphs.append(Text(in_what(swap) + doubt))
        changed = [change.name for change in swap.criteria if change.status == status]
        if found := change_between(*sides, changed, is_worse=status == "worse"):
            counted, real, before, after = found
            counts = f"{before} with {swap.incumbent_model} and {after} with {swap.model}"
            paragraphs.append(Text(f"Of 100 {counted}: {real} for real customers, {counts}."))
    if sides[0].verdict == "fail":
        paragraphs.append(Text(f"With {swap.incumbent_model}, the simulator cannot be trusted."))
    steps = {"worse": f"Keep {swap.incumbent_model}.", "inconclusive": to_grow(result)}
    step = steps.get(swap.verdict, f'Set model = "{swap.model}" in [simulators.{swap.incumbent}].')
    yield finding(*paragraphs, next_step_text(step))


def comparison(result: AuditResult) -> Blocks:
    if not (swap := result.swap):
        return
    yield Heading("The two models, criterion by criterion")
    question = f"{swap.model} in place of {swap.incumbent_model}, for {swap.incumbent}"
    yield finding(Text(lead=question, verdict=swap.verdict), Text(swap.verdict_reason))
    first_level = result.simulators[swap.candidate].criterion_level
    intervals = [f"Change, {confidence(level)}" for level in (first_level, swap.corrected_level)]
    header = ["Criterion", swap.incumbent_model, swap.model, *intervals, "Margin", "Result"]
    yield Table(header, map(_row, swap.criteria), (0, 6))
    probes = f"the probes of run {swap.baseline_run_id}" if swap.baseline_run_id else "fresh probes"
    yield Text(
        f"Compared on {probes}: {swap.paired_probes:,} are labelled for both. The change is in the distance to the "
        "ideal, so below zero is nearer. Equivalent: its first interval lies within the margin, which is half the "
        "criterion's bound. Otherwise better or worse: the interval widened for the number of criteria excludes zero.",
        tone="quiet",
    )
    yield Text(swap.how_to_adopt)


def _row(change: Change) -> list[str]:
    figures = (change.incumbent, change.candidate)
    return [
        change.heading,
        *(MISSING if figure is None else signed(change.scale * figure, change.digits) for figure in figures),
        *map(change.written, (change.change, change.corrected_change)),
        f"±{change.scale * change.margin:g}",
        f"{change.status}: {change.reason}" if change.reason else change.status,
    ]
