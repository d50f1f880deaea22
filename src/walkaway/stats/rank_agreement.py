"""Whether predicted figures put agents in their real order."""

from itertools import combinations

import numpy as np
import scipy
from numpy.typing import NDArray

from walkaway.stats.bootstrap import Draws, ratio


def tau_draws(real: NDArray[np.float64], predicted: NDArray[np.float64], seed: int) -> Draws:
    """Kendall's τ-b. Each argument has a row of draws for each agent.

    Agents are resampled too, since the figure is meant to hold for the next agent and not only for these.
    """
    agents, draws = real.shape
    counts = np.random.default_rng(seed).multinomial(agents, np.full(agents, 1 / agents), draws).T
    # The sample itself, and resamples that hold one agent alone.
    counts[:, (np.arange(draws) == 0) | (counts.max(axis=0) == agents)] = 1
    agreeing, real_pairs, predicted_pairs = np.zeros((3, draws))
    for first, second in combinations(range(agents), 2):
        weight = counts[first] * counts[second]
        truth, guess = (np.sign((side[first] - side[second]).round(12)) for side in (real, predicted))
        agreeing += weight * truth * guess
        real_pairs += weight * truth**2
        predicted_pairs += weight * guess**2
    # A prediction that ties all agents knows nothing.
    return np.where(predicted_pairs == 0, 0.0, ratio(agreeing, np.sqrt(real_pairs * predicted_pairs)))


def chance_of_such_order(real: NDArray[np.float64], predicted: NDArray[np.float64]) -> float:
    """If the predicted order were random. With a few agents even a perfect one is often luck."""
    return float(np.nan_to_num(scipy.stats.kendalltau(real, predicted, alternative="greater").pvalue, nan=1))
