"""Differences between simulators, on the probes that both answered."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from walkaway.stats.bootstrap import Draws, Estimate, Resampler
from walkaway.stats.figures import Figures, compute_figures


@dataclass(frozen=True)
class Comparison:
    """`second` minus `first`. The intervals of all comparisons in a run hold together at 95%."""

    first: str
    second: str
    probes: int
    level: float  # of each interval, after Bonferroni's correction
    differences: dict[str, Estimate | None]


def on_shared_probes(first: pd.DataFrame, second: pd.DataFrame) -> list[pd.DataFrame]:
    """Both simulators' pairs, in which a probe counts only if both answered it."""
    if len(second) < len(first):
        return on_shared_probes(second, first)[::-1]
    # A growing audit's samples nest, and the weights are those of the smaller one.
    second = second.set_index("probe_id").loc[first["probe_id"]].reset_index().set_axis(first.index)
    second["spot_weight"] = first["spot_weight"]
    is_paired = first["is_paired"] & second["is_paired"]
    # The simulator's own loss comes first: it also hides whether it would have left.
    reasons = (
        pd.concat([first["lost_reason"], second["lost_reason"]], axis=1).fillna("").astype(str).max(axis=1)
    )
    return [frame.assign(is_paired=is_paired, lost_reason=reasons) for frame in (first, second)]


def compare_simulators(
    frames: Mapping[str, pd.DataFrame], buyer_share: float | None, resampler: Resampler
) -> list[Comparison]:
    compared = []
    for first, second in combinations(frames, 2):
        shared = on_shared_probes(frames[first], frames[second])
        before, after = (_compared(compute_figures(frame, buyer_share, resampler)) for frame in shared)
        probes = int(shared[0]["is_paired"].sum())
        compared.append((first, second, probes, {name: after[name] - before[name] for name in before}))
    intervals = sum(
        bool(np.isfinite(draws[0])) for *_, differences in compared for draws in differences.values()
    )
    level = 1 - 0.05 / max(intervals, 1)
    return [
        Comparison(first, second, probes, level, {name: Estimate.of(gaps[name], level) for name in gaps})
        for first, second, probes, gaps in compared
    ]


def _compared(figures: Figures) -> dict[str, Draws]:
    return {
        "delta": figures.delta,
        "marginal_bias": figures.marginal_bias,
        "resisting_share": figures.simulated_shares["resisting"],
        "exit_rate": figures.exit_rate,
    }
