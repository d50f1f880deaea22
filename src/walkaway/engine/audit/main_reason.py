"""The one difference between real and simulated customers that explains a verdict best."""

from collections.abc import Collection, Iterable

from walkaway.criteria.assessment import Assessment
from walkaway.criteria.named import blaming
from walkaway.criteria.reasons import Reason, at_stage, in_replies
from walkaway.criteria.wording import bound_of
from walkaway.engine.audit.simulator_result import SimulatorResult
from walkaway.stats.formatting import per_100


def plainest_failure(criteria: Iterable[Assessment]) -> Assessment | None:
    return min((figure for figure in criteria if figure.status == "fail"), key=_rank, default=None)


def main_reason(simulator: SimulatorResult) -> Reason | None:
    """For a simulator that has not failed, it is how often non-buyers say no."""
    if failed := plainest_failure(simulator.criteria):
        return _reason_in(simulator, failed)
    for figure in getattr(simulator.confirmation, "criteria", ()):
        if figure.status == "fail":
            return Reason(f"By a second perceiver's labels, it is out of bounds on {figure.title}.")
    return at_stage(simulator, "non_buyers", "resisting")


def change_between(
    before: SimulatorResult, after: SimulatorResult, names: Collection[str], is_worse: bool
) -> tuple[str, int, int, int] | None:
    """For a swap: what is counted, and its count for real customers and for each side."""
    further = after if is_worse else before
    for figure in sorted((figure for figure in further.criteria if figure.name in names), key=_rank):
        reason = _reason_in(further, figure)
        sides = [
            at_stage(side, reason.group, reason.stage)
            if reason.group and reason.stage
            else _reason_in(side, same)
            for side in (before, after)
            for same in side.criteria
            if same.name == figure.name
        ]
        counts = [side.counts[reason.act] for side in sides if side and reason.act in side.counts]
        if len(counts) == 2:
            (real, old), (_, new) = counts
            return f"{reason.unit}, {reason.act}", per_100(real), per_100(old), per_100(new)
    return None


def _rank(figure: Assessment) -> tuple[int, int]:
    return figure.criterion.rank, [*figure.criterion.titles, figure.name].index(figure.name)


def _reason_in(simulator: SimulatorResult, figure: Assessment) -> Reason:
    criterion, value = figure.criterion, figure.value.estimate if figure.value else 0
    with blaming(figure.criterion_name):
        if criterion.reason and (reason := criterion.reason(simulator, figure.name, value)):
            return reason
    if criterion.act and (scores := simulator.word_scores.get(figure.name)):
        return in_replies(criterion.act, 1 - scores[0], 1 - scores[1])
    asked = f" What is asked: {figure.description}" if figure.description else ""
    return Reason(
        f"Its {figure.title} is {figure.written(figure.value)}, and should be {bound_of(figure)}.{asked}"
    )
