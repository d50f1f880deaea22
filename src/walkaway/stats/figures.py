"""The figures that a verdict rests on, as draws, so that they can be compared between simulators."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from walkaway.core.turns import DEPTH
from walkaway.stats.bootstrap import CRITERION_LEVEL, Draws, Estimate, Resampler, low_end, ratio
from walkaway.stats.groups import group_means
from walkaway.stats.marginal import has_spot_probes, marginal_means, marginal_probes


@dataclass(frozen=True)
class Figures:
    delta: Draws
    blind_delta: Draws
    reference_delta: Draws
    marginal_bias: Draws
    real_shares: dict[str, Draws]
    simulated_shares: dict[str, Draws]
    real_covariance: Draws  # of depth with the prediction
    simulated_covariance: Draws
    predictor_skill: Draws
    exit_rate: Draws  # simulated minus real

    @property
    def excess_delta(self) -> Draws:
        return self.delta - self.reference_delta

    @property
    def tracking(self) -> Draws:
        return ratio(self.simulated_covariance, self.real_covariance)

    @property
    def can_track(self) -> bool:
        return low_end(Estimate.of(self.real_covariance, CRITERION_LEVEL)) > 0


def exit_probes(frame: pd.DataFrame) -> pd.DataFrame:
    """Spot probes on which it is known whether the simulator left. A missing label does not hide that."""
    is_unknown = frame["lost_reason"].fillna("").astype(str).str.startswith("simulator")
    return frame[(frame["spot_weight"] > 0) & ~is_unknown]


def compute_figures(frame: pd.DataFrame, buyer_share: float | None, resampler: Resampler) -> Figures:
    """`frame` is one simulator's prepared pairs, with a `predicted_depth` column."""
    placed = frame[frame["is_positioned"] & frame["is_paired"]]
    real = placed["real_depth"]

    def delta_of(depths: pd.Series | float) -> Draws:
        return group_means(placed, depths - real, resampler).delta

    turns = marginal_probes(frame)
    turns = turns[turns["is_paired"]]
    r, s, p = (turns[f"{side}_depth"].to_numpy(dtype=float) for side in ("real", "simulated", "predicted"))
    stages = [side == depth for side in (r, s) for depth in DEPTH.values()]
    bias, mean_r, mean_s, mean_p, rp, sp, rr, error, *shares = marginal_means(
        turns, buyer_share, resampler, s - r, r, s, p, r * p, s * p, r * r, (p - r) ** 2, *stages
    )

    exit_rate = np.full_like(bias, np.nan)
    if has_spot_probes(frame):
        spots = exit_probes(frame)
        (exit_rate,) = marginal_means(
            spots, buyer_share, resampler, 1.0 * spots["has_left"] - spots["is_exit"]
        )
    return Figures(
        delta=delta_of(placed["simulated_depth"]),
        blind_delta=delta_of(0.0),
        reference_delta=delta_of(placed["predicted_depth"]),
        marginal_bias=bias,
        real_shares=dict(zip(DEPTH, shares[: len(DEPTH)], strict=True)),
        simulated_shares=dict(zip(DEPTH, shares[len(DEPTH) :], strict=True)),
        real_covariance=_without_dust(rp - mean_r * mean_p),
        simulated_covariance=_without_dust(sp - mean_s * mean_p),
        predictor_skill=1 - ratio(error, _without_dust(rr - mean_r**2)),
        exit_rate=exit_rate,
    )


def _without_dust(draws: Draws) -> Draws:
    """What rounding leaves of a zero must not be divided by."""
    return np.where(np.abs(draws) < 1e-10, 0, draws)
