"""Whether a simulator stands in better for some groups of people than for others, by GEE."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from walkaway.core.blas import one_thread

FEWEST_CLUSTERS = 5  # tasks, and people where they are named, behind a group that is tested


@dataclass(frozen=True)
class GroupGap:
    groups: list[str]  # those tested
    clustered_by: list[str]
    p_value: float | None


@one_thread
def compare_groups(runs: pd.DataFrame) -> GroupGap:
    """`runs` has a row for each human run: its `task`, `bin`, `group`, `person`, and the signed `error`.

    Runs are alike within a task and within a person. GEE takes one of the two, so the larger p stands.
    """
    runs = runs.dropna(subset="group")
    clusterings = ["task", "person"] if len(runs) and runs["person"].notna().all() else ["task"]
    sizes = runs.groupby("group")[clusterings].nunique().min(axis=1)
    sizes = sizes[sizes >= FEWEST_CLUSTERS]
    runs = runs[runs["group"].isin(sizes.index)]
    p_values = [_p_value(runs, name) for name in clusterings] if len(sizes) > 1 else [None]
    tested = [p_value for p_value in p_values if p_value is not None]
    return GroupGap(list(sizes.index), clusterings, max(tested) if len(tested) == len(p_values) else None)


def _p_value(runs: pd.DataFrame, clustering: str) -> float | None:
    """Difficulty is held fixed, or a group that was given harder tasks would differ through that alone."""
    from statsmodels.genmod.generalized_estimating_equations import GEE

    tested = pd.get_dummies(runs["group"], drop_first=True, dtype=float).to_numpy()
    design = np.hstack([pd.get_dummies(runs["bin"], dtype=float).to_numpy(), tested])
    terms, clusters = tested.shape[1], pd.factorize(runs[clustering])[0]
    if np.linalg.matrix_rank(design) < design.shape[1] or len(set(clusters)) <= design.shape[1]:
        return None
    with warnings.catch_warnings(action="ignore"):
        try:
            fit = GEE(runs["error"].to_numpy(), design, clusters).fit()
        except (np.linalg.LinAlgError, ValueError):
            return None
    if fit is None:
        return None
    # The sandwich is too small with few clusters, and the smallest group limits how well it is known.
    fewest = int(runs.groupby("group")[clustering].nunique().min())
    effects = fit.params[-terms:]
    covariance = fit.cov_params()[-terms:, -terms:] * fewest / (fewest - 1)
    if not np.isfinite(covariance).all() or np.linalg.eigvalsh(covariance)[0] < 1e-12 or fewest <= terms:
        return None
    hotelling = effects @ np.linalg.solve(covariance, effects) * (fewest - terms) / (terms * (fewest - 1))
    return float(scipy.stats.f.sf(hotelling, terms, fewest - terms))
