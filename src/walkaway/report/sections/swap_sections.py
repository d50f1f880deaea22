"""A swap's answer: the candidate against the incumbent, criterion by criterion."""

from walkaway.report.blocks import Blocks, Heading, Table, Text, finding
from walkaway.stats.closeness import Change
from walkaway.stats.formatting import MISSING, confidence, interval, is_in_points, signed
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.audit.verdict_wording import heading_of


def comparison(result: AuditResult) -> Blocks:
    if not (swap := result.swap):
        return
    question = f"{swap.model} in place of {swap.incumbent_model}, for {swap.incumbent}"
    yield finding(Text(lead=question, verdict=swap.verdict), Text(swap.verdict_reason))
    level = result.simulators[swap.candidate].criterion_level
    intervals = [f"Change, {confidence(one)}" for one in (level, swap.corrected_level)]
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
    yield Heading("Each on its own")


def _row(change: Change) -> list[str]:
    scale, digits = (100, 1) if is_in_points(change.name) else (1, 2)
    figures = (change.incumbent, change.candidate)
    return [
        heading_of(change.name),
        *(MISSING if figure is None else signed(scale * figure, digits) for figure in figures),
        *(interval(figure, scale, digits) for figure in (change.change, change.corrected_change)),
        f"±{scale * change.margin:g}",
        f"{change.status}: {change.reason}" if change.reason else change.status,
    ]
