"""How good a willingness model's chances were, and how often the words landed on the drawn stage."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from walkaway.core.turns import LEAVING, MOVES, STAGES
from walkaway.stats.bootstrap import Estimate, Resampler, ratio
from walkaway.stats.marginal import marginal_means, marginal_probes

_BINS = 5
_FEWEST_IN_A_BIN = 30

Chances = NDArray[np.float64]


@dataclass(frozen=True)
class ReliabilityBin:
    probes: int
    expected: float
    observed: Estimate | None


@dataclass(frozen=True)
class Forecasts:
    """Ranked probability scores are for the stage, given that the customer answers. Lower is better."""

    probes: int
    ranked_probability_score: Estimate | None
    blind_score: Estimate | None
    gain_over_blind: Estimate | None
    reliability: dict[str, list[ReliabilityBin]]


@dataclass(frozen=True)
class Landing:
    """Shares of the turns that were worded and labelled."""

    turns: int
    landed: Estimate | None
    at_first_try: Estimate | None
    copied: Estimate | None  # word for word a real customer's
    by_stage: dict[str, Estimate | None]


def ranked_probability_scores(chances: Chances, depths: NDArray[np.float64]) -> Chances:
    """From 0, for certainty in the right stage, to 1."""
    staying = chances[:, : len(STAGES)]
    totals = staying.sum(axis=1, keepdims=True)
    staying = np.divide(staying, totals, out=np.full_like(staying, 1 / len(STAGES)), where=totals > 0)
    reached = depths[:, None] <= np.arange(len(STAGES))
    scores: Chances = ((staying.cumsum(axis=1) - reached)[:, :-1] ** 2).mean(axis=1)
    return scores


def measure_forecasts(frame: pd.DataFrame, buyer_share: float | None, resampler: Resampler) -> Forecasts:
    """`frame` is prepared pairs with the columns of `stage_draws`. Only the real side is held against them."""
    rows = marginal_probes(frame)
    rows = rows[rows["drawn"].notna() & (rows["is_exit"] | rows["real_depth"].notna())]
    answered = rows[~rows["is_exit"]]
    depths = answered["real_depth"].to_numpy(dtype=float)
    score, blind = marginal_means(
        answered,
        buyer_share,
        resampler,
        *(ranked_probability_scores(_table(answered[name]), depths) for name in ("chances", "blind_chances")),
    )
    real_moves = rows["real_stage"].astype(object).mask(rows["is_exit"], LEAVING).to_numpy()
    reliability = {
        move: _reliability(rows, chances, real_moves == move, buyer_share, resampler)
        for move, chances in zip(MOVES, _table(rows["chances"]).T, strict=True)
        if chances.any() or (real_moves == move).any()
    }
    return Forecasts(
        len(answered), Estimate.of(score), Estimate.of(blind), Estimate.of(blind - score), reliability
    )


def measure_landing(frame: pd.DataFrame, resampler: Resampler) -> Landing:
    rows = frame[frame["drawn"].notna() & frame["simulated_stage"].notna()]
    has_landed = rows["simulated_stage"].astype(object) == rows["drawn"].astype(object)
    shares = resampler.means(
        rows, np.ones(len(rows)), has_landed, has_landed & (rows["tries"] == 1), rows["is_copied"]
    )
    by_stage = {
        stage: Estimate.of(resampler.means(rows, rows["drawn"] == stage, has_landed)[0]) for stage in STAGES
    }
    landed, at_first_try, copied = map(Estimate.of, shares)
    return Landing(len(rows), landed, at_first_try, copied, by_stage)


def _table(chances: pd.Series) -> Chances:
    return np.array(chances.tolist(), dtype=float).reshape(-1, len(MOVES))


def _reliability(
    rows: pd.DataFrame,
    chances: Chances,
    is_made: NDArray[np.bool_],
    buyer_share: float | None,
    resampler: Resampler,
) -> list[ReliabilityBin]:
    """Bins of equal size, since most chances of a rare move are small."""
    count = min(_BINS, max(1, len(rows) // _FEWEST_IN_A_BIN))
    places = np.searchsorted(np.quantile(chances, np.arange(1, count) / count), chances)
    bins = []
    for place in np.unique(places):
        is_in = places == place
        size, expected, observed = marginal_means(
            rows, buyer_share, resampler, is_in, is_in * chances, is_in & is_made
        )
        if mean := Estimate.of(ratio(expected, size)):
            bins.append(ReliabilityBin(int(is_in.sum()), mean.estimate, Estimate.of(ratio(observed, size))))
    return bins
