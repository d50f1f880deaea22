"""Scores over a benchmark's tasks. There are often only a few dozen, where a bootstrap is too sure of itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import comb, sqrt

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from walkaway.stats.bootstrap import Estimate

SHUFFLES = 10_000

# For each task, whether each of its trials succeeded.
Trials = Mapping[str, Sequence[bool]]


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


def rates(trials: Trials, tasks: Sequence[str]) -> np.ndarray:
    return np.array([np.mean(trials[task]) for task in tasks])


def shared_tasks(*sides: Trials) -> list[str]:
    return [task for task in sides[0] if all(task in side for side in sides)]


def pass_hat_k(trials: Trials) -> dict[int, Estimate]:
    """For each k up to the fewest trials of any task (arXiv:2406.12045)."""
    counts = [(sum(outcomes), len(outcomes)) for outcomes in trials.values()]
    return {
        k: _share(
            [comb(won, k) / comb(attempts, k) for won, attempts in counts],
            sum(attempts // k for _, attempts in counts),
        )
        for k in range(1, min((attempts for _, attempts in counts), default=0) + 1)
    }


def mean_difference(
    differences: ArrayLike, level: float = 0.95, weights: ArrayLike | None = None
) -> Estimate | None:
    """Of one value from −1 to 1 for each task, with a t interval.

    As in Agresti and Min's interval for paired shares, two imagined tasks are added to the spread: half
    a win, half a loss and a tie. Else a few tasks that happen to agree would give an interval of no width.
    """
    values = np.asarray(differences, dtype=float)
    if not len(values):
        return None
    weight = np.ones(len(values)) if weights is None else np.asarray(weights, dtype=float)
    weight = weight / weight.mean()
    estimate = float(np.average(values, weights=weight))
    if len(values) < 2:
        return Estimate(estimate, None, None)
    size = len(values) + 2
    centre = estimate * len(values) / size
    squares = np.sum((weight * (values - centre)) ** 2) + 1 + 2 * centre**2
    reach = scipy.stats.t.ppf((1 + level) / 2, len(values) - 1) * sqrt(squares) / size
    low, high = min(centre - reach, estimate), max(centre + reach, estimate)
    return Estimate(estimate, float(max(low, -1)), float(min(high, 1)))


def _share(values: Sequence[float], most_draws: int) -> Estimate:
    """Wilson's interval, for as many coin flips as would vary as much as these tasks do."""
    estimate, tasks = float(np.mean(values)), len(values)
    if tasks < 2:
        return Estimate(estimate, None, None)
    variance = float(np.var(values, ddof=1)) / tasks
    size = min(estimate * (1 - estimate) / variance, most_draws) if variance > 1e-12 else tasks
    pull = scipy.stats.t.ppf(0.975, tasks - 1) ** 2 / size
    centre = (estimate + pull / 2) / (1 + pull)
    reach = sqrt(pull * estimate * (1 - estimate) + pull**2 / 4) / (1 + pull)
    return Estimate(
        estimate, max(0.0, min(centre - reach, estimate)), min(1.0, max(centre + reach, estimate))
    )


def shuffled_totals(
    sides: Sequence[Trials], tasks: Sequence[str], weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Weighted sums of the tasks' success rates: as observed, then after each shuffle.

    A shuffle deals each task's trials out again among the sides that made them.
    `weights` has a row for each task and a column for each sum. The result is by draw, side and sum.
    """
    random = np.random.default_rng(0)
    totals = np.zeros((1 + SHUFFLES, len(sides), weights.shape[1]))
    for task, weight in zip(tasks, weights, strict=True):
        attempts, won = (np.array([count(side[task]) for side in sides]) for count in (len, sum))
        dealt = random.multivariate_hypergeometric(attempts, int(won.sum()), size=SHUFFLES)
        totals += (np.vstack([won, dealt]) / attempts)[:, :, None] * weight
    return totals
