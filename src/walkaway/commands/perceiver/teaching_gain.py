"""How much teaching raises the perceiver's agreement with a set of labels."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from walkaway.stats.agreement import kappa_draws
from walkaway.stats.bootstrap import Estimate, Resampler, high_end, low_end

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
    before, after = (kappa_draws(turns, "stage", column, resampler) for column in ("before", "after"))
    is_small = len(turns) < FEWEST_TURNS or resampler.clusters < FEWEST_CUSTOMERS
    gain = Estimate.of(after - before, is_small=is_small)
    return Gain(
        turns=len(turns),
        customers=resampler.clusters,
        kappa_before=Estimate.of(before, is_small=is_small),
        kappa_after=Estimate.of(after, is_small=is_small),
        gain=gain,
        verdict="better" if low_end(gain) > 0 else "worse" if high_end(gain) < 0 else "inconclusive",
    )
