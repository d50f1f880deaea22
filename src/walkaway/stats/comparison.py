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


def paired_figures(
    first: pd.DataFrame, second: pd.DataFrame, buyer_share: float | None, resampler: Resampler
) -> tuple[Figures, Figures, int]:
    """Both simulators' figures from the same probes, and how many those are."""
    second = second.set_index("probe_id").loc[first["probe_id"]].reset_index().set_axis(first.index)
    is_paired = first["is_paired"] & second["is_paired"]
    # The simulator's own loss comes first: it also hides whether it would have left.
    reasons = (
        pd.concat([first["lost_reason"], second["lost_reason"]], axis=1).fillna("").astype(str).max(axis=1)
    )
    one, other = (
        compute_figures(frame.assign(is_paired=is_paired, lost_reason=reasons), buyer_share, resampler)
        for frame in (first, second)
    )
    return one, other, int(is_paired.sum())


def compare_simulators(
    frames: Mapping[str, pd.DataFrame], buyer_share: float | None, resampler: Resampler
) -> list[Comparison]:
    found = []
    for first, second in combinations(frames, 2):
        one, other, probes = paired_figures(frames[first], frames[second], buyer_share, resampler)
        before, after = _compared(one), _compared(other)
        found.append((first, second, probes, {name: after[name] - before[name] for name in before}))
    made = sum(bool(np.isfinite(draws[0])) for *_, differences in found for draws in differences.values())
    level = 1 - 0.05 / max(made, 1)
    return [
        Comparison(
            first,
            second,
            probes,
            level,
            {name: Estimate.of(draws, level) for name, draws in differences.items()},
        )
        for first, second, probes, differences in found
    ]


def _compared(figures: Figures) -> dict[str, Draws]:
    return {
        "delta": figures.delta,
        "marginal_bias": figures.marginal_bias,
        "resisting_share": figures.simulated_shares["resisting"],
        "exit_rate": figures.exit_rate,
    }
