"""Pass, fail or inconclusive. One failure fails a simulator, and a pass needs every criterion."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from walkaway.core.settings.bounds import Criteria
from walkaway.stats.bias import OUTCOMES
from walkaway.stats.bootstrap import Estimate, Resampler, low_end
from walkaway.stats.criteria.assessment import Assessment, assess, bounded_figures
from walkaway.stats.labelled_probes import LabelledProbes

MOST_LOST = 0.05
FEWEST_CONVERSATIONS = 30

Verdict = Literal["pass", "fail", "inconclusive"]


@dataclass(frozen=True, kw_only=True)
class Judgement:
    verdict: Verdict
    criteria: list[Assessment]
    obstacles: list[str]  # what allows no pass, whatever the criteria say
    conversations_needed: int | None
    is_marginal_realism_trap: bool
    blind_delta: Estimate | None
    reference_delta: Estimate | None
    excess_delta: Estimate | None
    tracking: Estimate | None
    predictor_skill: Estimate | None  # the share of the variance in real depth that it explains


def judge(
    frame: pd.DataFrame,
    criteria: Criteria,
    buyer_share: float | None,
    resampler: Resampler,
    known_obstacles: Sequence[str] = (),
    confirming: Sequence[Assessment] | None = (),
) -> Judgement:
    """`frame` is one simulator's prepared pairs, with a `predicted_depth` column."""
    probes = LabelledProbes(frame, buyer_share, resampler, dict(criteria))
    figures = probes.figures
    conversations = frame.loc[frame["is_positioned"], "conversation_id"].nunique()
    assessed = [assess(figure, conversations) for figure in bounded_figures(probes).values()]
    statuses = {criterion.name: criterion.status for criterion in assessed}
    obstacles = [*_obstacles(frame), *known_obstacles]

    verdict: Verdict = "pass"
    if "fail" in statuses.values():
        verdict = "fail"
    elif obstacles or "inconclusive" in statuses.values():
        verdict = "inconclusive"
    delta = Estimate.of(figures.delta)
    return Judgement(
        verdict=verdict,
        criteria=assessed,
        obstacles=obstacles,
        conversations_needed=conversations_to_decide(assessed, confirming)
        if verdict == "inconclusive"
        else None,
        is_marginal_realism_trap=statuses.get("marginal_bias") == "pass" and low_end(delta) > 0,
        blind_delta=Estimate.of(figures.blind_delta),
        reference_delta=Estimate.of(figures.reference_delta),
        excess_delta=Estimate.of(figures.excess_delta),
        tracking=Estimate.of(figures.tracking) if figures.can_track else None,
        predictor_skill=Estimate.of(figures.predictor_skill),
    )


def _obstacles(frame: pd.DataFrame) -> list[str]:
    obstacles = []
    for group, is_buyer in OUTCOMES.items():
        rows, name = frame[frame["is_buyer"] == is_buyer], group.replace("_", "-")
        measured = rows.loc[rows["is_positioned"] & rows["is_paired"], "conversation_id"].nunique()
        if measured < FEWEST_CONVERSATIONS:
            obstacles.append(f"only {measured} {name} were measured, and a pass needs {FEWEST_CONVERSATIONS}")
        kinds = (rows[rows["is_positioned"]], rows[rows["spot_weight"] > 0])
        lost = max((probes["is_lost"].mean() for probes in kinds if len(probes)), default=0)
        if lost > MOST_LOST:
            obstacles.append(f"{lost:.1%} of {name}' probes were lost, and a pass allows {MOST_LOST:.0%}")
    return obstacles


def conversations_to_decide(
    criteria: Sequence[Assessment], confirming: Sequence[Assessment] | None = ()
) -> int | None:
    """One failure would settle the verdict; a pass needs every open criterion settled.

    `confirming` are a second perceiver's criteria that a pass also needs, or None if those are missing.
    """
    unsettled = [criterion for criterion in criteria if criterion.status == "inconclusive"]
    failing = [criterion for criterion in unsettled if _is_outside(criterion)]
    if not failing:
        if confirming is None:
            return None
        unconfirmed = [criterion for criterion in confirming if criterion.status in ("inconclusive", "fail")]
        if any(map(_is_outside, unconfirmed)):
            return None
        unsettled += unconfirmed
    sizes = [criterion.conversations_needed for criterion in failing or unsettled]
    known = [size for size in sizes if size is not None]
    if not known or (not failing and None in sizes):
        return None
    return min(known) if failing else max(known)


def _is_outside(criterion: Assessment) -> bool:
    if criterion.value is None:
        return False
    estimate = criterion.value.estimate
    return estimate > criterion.bound_high or (
        criterion.bound_low is not None and estimate < criterion.bound_low
    )
