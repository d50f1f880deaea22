"""What chance alone would give: each task's trials dealt out again among the sides that made them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from walkaway.stats.pass_rates import Trials

SHUFFLES = 10_000


@dataclass(frozen=True)
class Chance:
    """How large a figure would be if the sides did not differ."""

    usual: float  # the median
    most: float  # the 95th percentile
    p_value: float

    @classmethod
    def of(cls, draws: NDArray[np.float64]) -> "Chance":
        """`draws` holds the observed figure, then one for each shuffle."""
        most = np.quantile(draws[1:], 0.95, method="higher")
        return cls(float(np.median(draws[1:])), float(most), float(np.mean(draws >= draws[0] - 1e-9)))


def shuffled_totals(
    sides: Sequence[Trials], tasks: Sequence[str], weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Weighted sums of the tasks' success rates: as observed, then after each shuffle.

    `weights` has a row for each task and a column for each sum. The result is by draw, side and sum.
    """
    random = np.random.default_rng(0)
    totals = np.zeros((1 + SHUFFLES, len(sides), weights.shape[1]))
    for task, weight in zip(tasks, weights, strict=True):
        attempts, won = (np.array([count(side[task]) for side in sides]) for count in (len, sum))
        dealt = random.multivariate_hypergeometric(attempts, int(won.sum()), size=SHUFFLES)
        totals += (np.vstack([won, dealt]) / attempts)[:, :, None] * weight
    return totals
