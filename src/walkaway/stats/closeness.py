"""Is a candidate nearer to each criterion's ideal than the incumbent, on the probes that both answered?"""

from dataclasses import dataclass
from itertools import product
from typing import Literal

import pandas as pd

from walkaway.core.errors import InputError
from walkaway.core.settings.bounds import Criteria
from walkaway.stats.bootstrap import CRITERION_LEVEL, Estimate, Resampler, high_end, low_end
from walkaway.stats.comparison import on_shared_probes
from walkaway.stats.criteria.assessment import Bounded, bounded_figures
from walkaway.stats.labelled_probes import LabelledProbes

_MARGIN_OF_BOUND = 0.5
_FAMILY_ERROR = 0.05
_DUST = 1e-9

Answer = Literal["better", "worse", "equivalent", "inconclusive"]


@dataclass(frozen=True)
class Change:
    """On one criterion, the candidate's distance to the ideal minus the incumbent's: below zero is nearer."""

    name: str
    status: Answer | Literal["uninformative"]
    margin: float
    incumbent: float | None = None
    candidate: float | None = None
    change: Estimate | None = None  # with its 90% interval, which decides equivalence
    corrected_change: Estimate | None = None  # widened for the number of criteria; decides better and worse
    reason: str | None = None

    @property
    def is_harmless(self) -> bool:
        """Whether a step back as large as the margin is ruled out."""
        return high_end(self.change) <= self.margin


@dataclass(frozen=True, kw_only=True)
class Closeness:
    verdict: Answer
    criteria: list[Change]
    paired_probes: int
    corrected_level: float


def compare_closeness(
    incumbent: pd.DataFrame,
    candidate: pd.DataFrame,
    criteria: Criteria,
    buyer_share: float | None,
    resampler: Resampler,
    is_complete: bool = True,
) -> Closeness:
    """The frames are prepared pairs with a `predicted_depth`. Incomplete data can only show a candidate worse."""
    shared = on_shared_probes(incumbent, candidate)
    before, after = (
        bounded_figures(LabelledProbes(frame, buyer_share, resampler, dict(criteria))) for frame in shared
    )
    if unmatched := before.keys() ^ after.keys():
        raise InputError(f"A criterion gives the figure {min(unmatched)} for only one of the two backbones.")
    level = 1 - _FAMILY_ERROR / sum(not bounded.untestable for bounded in before.values())
    changes = [_assess(old, after[name], level, is_complete) for name, old in before.items()]
    probes = int(shared[0]["is_paired"].sum())
    return Closeness(verdict=_overall(changes), criteria=changes, paired_probes=probes, corrected_level=level)


def change_in_distance(old: Bounded, new: Bounded, level: float) -> Estimate | None:
    """Resampling a distance fails near the ideal, where it has a kink.

    The two figures' difference and sum have none, and the change is monotone in each. So its interval
    runs between its values at the corners of theirs.
    """

    def distance(figure: float) -> float:
        # With no lower bound, going below the ideal is no merit.
        return max(figure - old.criterion.ideal, 0) if old.low is None else abs(figure - old.criterion.ideal)

    def change(difference: float, total: float) -> float:
        return distance((total + difference) / 2) - distance((total - difference) / 2)

    difference, total = Estimate.of(new.draws - old.draws, level), Estimate.of(new.draws + old.draws, level)
    if difference is None or total is None:
        return None
    observed = change(difference.estimate, total.estimate)
    if difference.low is None or difference.high is None or total.low is None or total.high is None:
        return Estimate(observed, None, None)
    corners = [change(*ends) for ends in product((difference.low, difference.high), (total.low, total.high))]
    return Estimate(observed, min(corners), max(corners))


def _assess(old: Bounded, new: Bounded, level: float, is_complete: bool) -> Change:
    reach = min(abs(bound - old.criterion.ideal) for bound in (old.low, old.high) if bound is not None)
    margin = _MARGIN_OF_BOUND * reach
    change, corrected = change_in_distance(old, new, CRITERION_LEVEL), change_in_distance(old, new, level)
    status = _status(change, corrected, margin)
    if old.untestable and not (old.criterion.can_fail_when_uninformative and status == "worse"):
        return Change(old.name, "uninformative", margin, reason=old.untestable)
    if change is None:
        return Change(old.name, "inconclusive", margin, reason="too little data")
    reason = None
    if not is_complete and status in ("better", "equivalent"):
        status, reason = "inconclusive", "too much is missing"
    return Change(
        old.name, status, margin, float(old.draws[0]), float(new.draws[0]), change, corrected, reason
    )


def _status(change: Estimate | None, corrected: Estimate | None, margin: float) -> Answer:
    if -margin <= low_end(change) and high_end(change) <= margin:
        return "equivalent"
    if low_end(corrected) > _DUST:
        return "worse"
    if high_end(corrected) < -_DUST:
        return "better"
    return "inconclusive"


def _overall(changes: list[Change]) -> Answer:
    tested = [change for change in changes if change.status != "uninformative"]
    statuses = {change.status for change in tested}
    if "worse" in statuses:
        return "worse"
    if "better" in statuses and all(change.is_harmless for change in tested):
        return "better"
    return "equivalent" if statuses == {"equivalent"} else "inconclusive"
