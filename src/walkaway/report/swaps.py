"""A swap's answer as a sentence and a table, shared by the terminal and the report."""

from walkaway.report.tables import Rows
from walkaway.stats.closeness import Change
from walkaway.stats.formatting import MISSING, interval, signed
from walkaway.workflows.audit.swap_result import Swap
from walkaway.workflows.audit.verdict_wording import heading_of, is_in_points


def question(swap: Swap) -> str:
    return f"{swap.model} in place of {swap.incumbent_model}, for {swap.incumbent}"


def basis(swap: Swap) -> str:
    probes = f"the probes of run {swap.baseline_run_id}" if swap.baseline_run_id else "fresh probes"
    return (
        f"Compared on {probes}: {swap.paired_probes:,} are labelled for both. The change is in the distance to the "
        "ideal, so below zero is nearer. Equivalent: its 90% interval lies within the margin, which is half the "
        "criterion's bound. Otherwise better or worse: the interval widened for the number of criteria excludes zero."
    )


def changes(swap: Swap) -> Rows:
    intervals = ["Change, 90%", f"Change, {swap.corrected_level:.1%}"]
    header = ["Criterion", swap.incumbent_model, swap.model, *intervals, "Margin", "Result"]
    return header, [_row(change) for change in swap.criteria]


def _row(change: Change) -> list[str]:
    scale, digits = (100, 1) if is_in_points(change.name) else (1, 2)
    figures = (change.incumbent, change.candidate)
    return [
        heading_of(change.name),
        *(MISSING if figure is None else signed(scale * figure, digits) for figure in figures),
        *(interval(found, scale, digits) for found in (change.change, change.corrected_change)),
        f"±{scale * change.margin:g}",
        f"{change.status}: {change.reason}" if change.reason else change.status,
    ]
