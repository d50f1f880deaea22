"""What changes when the same turns are read again: by another perceiver, or with hindsight."""

from dataclasses import dataclass

import pandas as pd

from walkaway.core.turns import DEPTH
from walkaway.stats.agreement import Agreement, kappa_by_side
from walkaway.stats.bootstrap import Estimate, Resampler
from walkaway.stats.groups import group_means
from walkaway.stats.significance import clustered_p


@dataclass(frozen=True)
class DeltaUnderBoth:
    """On the probes where both perceivers labelled both sides."""

    probes: int
    first: Estimate | None
    second: Estimate | None
    difference: Estimate | None  # second minus first


@dataclass(frozen=True)
class SecondReading:
    delta: dict[str, DeltaUnderBoth]  # by simulator
    agreement: dict[str, Agreement]  # all, real and simulated turns


@dataclass(frozen=True)
class LookAhead:
    """A shift is a real turn's depth when read with the later turns, minus its depth without them."""

    turns: int
    lost_turns: int
    changed_share: float | None
    shift_non_buyers: Estimate | None
    shift_buyers: Estimate | None
    difference: Estimate | None  # buyers minus non-buyers
    p_value: float | None  # two-sided, clustered by customer


def compare_perceivers(turns: pd.DataFrame, resampler: Resampler) -> SecondReading:
    """`turns` has a row per real or simulated turn, with its `stage` and its `other_stage`."""
    depths = _with_depths(turns)
    placed = depths[depths["is_positioned"]].dropna(subset=["depth", "other_depth"])
    real = placed.loc[~placed["is_simulated"], ["probe_id", "depth", "other_depth"]]
    deltas = {}
    for name in turns["simulator"].dropna().unique():
        probes = placed[placed["simulator"] == name].merge(real, on="probe_id", suffixes=("", "_real"))
        first, second = (
            group_means(probes, probes[depth] - probes[f"{depth}_real"], resampler).delta
            for depth in ("depth", "other_depth")
        )
        deltas[name] = DeltaUnderBoth(len(probes), *map(Estimate.of, (first, second, second - first)))
    return SecondReading(deltas, kappa_by_side(turns, "stage", "other_stage", resampler))


def measure_look_ahead(turns: pd.DataFrame, resampler: Resampler) -> LookAhead:
    """`turns` has a row per real turn: its `stage`, and its `other_stage` as read with the later turns."""
    both = _with_depths(turns).dropna(subset=["depth", "other_depth"])
    shift = both["other_depth"] - both["depth"]
    means = group_means(both, shift, resampler)
    one_sided = clustered_p(means.conversations, resampler)
    return LookAhead(
        turns=len(both),
        lost_turns=len(turns) - len(both),
        changed_share=float((shift != 0).mean()) if len(both) else None,
        shift_non_buyers=Estimate.of(means.non_buyers),
        shift_buyers=Estimate.of(means.buyers),
        difference=Estimate.of(means.buyers - means.non_buyers),
        p_value=None if one_sided is None else 2 * min(one_sided, 1 - one_sided),
    )


def _with_depths(turns: pd.DataFrame) -> pd.DataFrame:
    return turns.assign(
        depth=turns["stage"].map(DEPTH).astype(float),
        other_depth=turns["other_stage"].map(DEPTH).astype(float),
    )
