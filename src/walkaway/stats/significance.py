"""One-sided tests of Δ > 0."""

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from statsmodels.regression.linear_model import OLS

SHUFFLES = 20_000
_CELLS_AT_ONCE = 2**21


def permutation_p(
    values: NDArray[np.float64], is_buyer: NDArray[np.bool_], seed: int = 0, shuffles: int = SHUFFLES
) -> float | None:
    """The paper's test: shuffle the outcomes across conversations."""
    non_buyers = int((~is_buyer).sum())
    if not 0 < non_buyers < len(values):
        return None
    # Δ rises with the non-buyers' sum, and that depends only on how many of each distinct value they get.
    # Means of a few small integers have few distinct values, so drawing those counts is far cheaper.
    distinct, counts = np.unique(values, return_counts=True)
    observed = values[~is_buyer].sum()
    tolerance = 1e-12 * max(1.0, float(np.abs(values).sum()))  # ties count despite rounding
    random = np.random.default_rng(seed)
    step = max(1, _CELLS_AT_ONCE // len(distinct))
    as_large = 0
    for start in range(0, shuffles, step):
        taken = random.multivariate_hypergeometric(counts, non_buyers, size=min(step, shuffles - start))
        as_large += int((taken @ distinct >= observed - tolerance).sum())
    return (1 + as_large) / (1 + shuffles)


def clustered_p(
    values: NDArray[np.float64], is_buyer: NDArray[np.bool_], clusters: NDArray[np.intp]
) -> float | None:
    """By regression on the outcome, with errors clustered by customer."""
    groups = [values[is_buyer], values[~is_buyer]]
    if min(len(set(clusters[is_buyer])), len(set(clusters[~is_buyer]))) < 2 or all(
        np.ptp(g) < 1e-12 for g in groups
    ):
        return None
    design = np.column_stack([np.ones(len(values)), ~is_buyer])
    fit = OLS(values, design).fit(cov_type="cluster", cov_kwds={"groups": clusters})
    if not fit.bse[1] > 1e-12:
        return None
    return float(stats.t.sf(fit.tvalues[1], len(set(clusters)) - 1))
