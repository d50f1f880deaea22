"""The figures that a verdict rests on, as draws, so that they can be compared between simulators."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from walkaway.core.turns import DEPTH
from walkaway.stats.bootstrap import Draws, Resampler, ratio
from walkaway.stats.controls import NO_CONTROLS, Controls
from walkaway.stats.figure import Figure
from walkaway.stats.groups import group_means, placed_pairs
from walkaway.stats.marginal import has_spot_probes, marginal_means, marginal_pairs
from walkaway.stats.predictor import PREDICTIONS


@dataclass(frozen=True)
class Figures:
    delta: Draws
    blind_delta: Draws
    reference_delta: Draws
    marginal_bias: Draws
    real_shares: dict[str, Draws]
    simulated_shares: dict[str, Draws]
    tracking: Figure
    listening: Figure
    predictor_skill: Draws
    exit_rate: Draws  # simulated minus real

    @property
    def excess_delta(self) -> Draws:
        return self.delta - self.reference_delta


def exit_probes(frame: pd.DataFrame) -> pd.DataFrame:
    """Spot probes on which it is known whether the simulator left. A missing label does not hide that."""
    is_unknown = frame["lost_reason"].fillna("").astype(str).str.startswith("simulator")
    return frame[(frame["spot_weight"] > 0) & ~is_unknown]


def has_two_exits(frame: pd.DataFrame) -> bool:
    """Whether the simulator tells going to pay from walking away."""
    return bool(frame["is_paying"].notna().any())


def exits_of_kind(spots: pd.DataFrame, is_paying: bool) -> tuple[pd.Series, pd.Series]:
    """Where the real customer, and where the simulated one, went to pay or else walked away."""
    return spots["is_exit"] & (spots["is_buyer"] == is_paying), spots["has_left"] & spots["is_paying"].isin(
        [is_paying]
    )


def compute_figures(
    frame: pd.DataFrame, buyer_share: float | None, resampler: Resampler, controls: Controls = NO_CONTROLS
) -> Figures:
    """`frame` is one simulator's prepared pairs, with the predictor's columns."""

    def means(rows: pd.DataFrame, *columns: ArrayLike, by: Controls = controls) -> list[Draws]:
        return list(map(by.narrow, marginal_means(rows, buyer_share, resampler, *columns)))

    frame = frame.assign(**{name: np.nan for name in PREDICTIONS if name not in frame})
    placed = placed_pairs(frame)
    real = placed["real_depth"]

    def delta_of(depths: pd.Series | float) -> Draws:
        return group_means(placed, depths - real, resampler).delta

    turns = marginal_pairs(frame)
    r, s, p = (turns[f"{side}_depth"].to_numpy(dtype=float) for side in ("real", "simulated", "predicted"))
    stages = [side == depth for side in (r, s) for depth in DEPTH.values()]
    bias, *shares = means(turns, s - r, *stages, by=controls.of_stages)
    mean_r, mean_s, rr, error = means(turns, r, s, r * r, (p - r) ** 2)

    def following(predicted: Draws, untestable: str) -> Figure:
        mean_p, sp, rp = means(turns, predicted, s * predicted, r * predicted)
        return Figure.of_ratio(sp - mean_s * mean_p, _without_dust(rp - mean_r * mean_p), untestable)

    exit_rate = np.full_like(bias, np.nan)
    if has_spot_probes(frame):
        spots = exit_probes(frame)
        (exit_rate,) = means(spots, 1.0 * spots["has_left"] - spots["is_exit"], by=controls.of_stages)
    return Figures(
        delta=delta_of(placed["simulated_depth"]),
        blind_delta=delta_of(0.0),
        reference_delta=delta_of(placed["predicted_depth"]),
        marginal_bias=bias,
        real_shares=dict(zip(DEPTH, shares[: len(DEPTH)], strict=True)),
        simulated_shares=dict(zip(DEPTH, shares[len(DEPTH) :], strict=True)),
        tracking=following(p, "the history is not shown to predict the real reply"),
        listening=following(
            p - turns["usual_depth"].to_numpy(dtype=float),
            "the history is not shown to predict more than the turn's number does",
        ),
        predictor_skill=1 - ratio(error, _without_dust(rr - mean_r**2)),
        exit_rate=exit_rate,
    )


def _without_dust(draws: Draws) -> Draws:
    """What rounding leaves of a zero must not be divided by."""
    return np.where(np.abs(draws) < 1e-10, 0, draws)
