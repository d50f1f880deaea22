"""How much teaching raises the perceiver's agreement with a set of labels."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from walkaway.core.turns import STAGES
from walkaway.stats.bootstrap import Draws, Estimate, Resampler, high_end, low_end, ratio

FEWEST_TURNS = 30
FEWEST_CUSTOMERS = 10


@dataclass(frozen=True)
class Gain:
    turns: int
    customers: int
    kappa_before: Estimate | None
    kappa_after: Estimate | None
    gain: Estimate | None
    verdict: Literal["better", "worse", "inconclusive"]


def measure_gain(turns: pd.DataFrame) -> Gain:
    """Each turn has its label as `stage`, the shipped stage as `before`, and the cross-fitted one as `after`."""
    resampler = Resampler(turns)
    before, after = (_kappa(turns, column, resampler) for column in ("before", "after"))
    if len(turns) < FEWEST_TURNS or resampler.clusters < FEWEST_CUSTOMERS:
        before[1:] = after[1:] = np.nan  # resamples of so few give intervals that are too narrow
    gain = Estimate.of(after - before)
    return Gain(
        turns=len(turns),
        customers=resampler.clusters,
        kappa_before=Estimate.of(before),
        kappa_after=Estimate.of(after),
        gain=gain,
        verdict="better" if low_end(gain) > 0 else "worse" if high_end(gain) < 0 else "inconclusive",
    )


def _kappa(turns: pd.DataFrame, column: str, resampler: Resampler) -> Draws:
    given, perceived = ([turns[name] == stage for stage in STAGES] for name in ("stage", column))
    same, *shares = resampler.means(
        turns, np.ones(len(turns)), turns["stage"] == turns[column], *given, *perceived
    )
    chance = (np.array(shares[: len(STAGES)]) * np.array(shares[len(STAGES) :])).sum(axis=0)
    return ratio(same - chance, 1 - chance)
