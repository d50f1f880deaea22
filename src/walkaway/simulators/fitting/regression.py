"""A regression on named features, calibrated on customers who were held out of it."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from walkaway.core.blas import one_thread

_STRENGTH = 0.2  # the inverse of the penalty
_CALIBRATION_FOLDS = 3
_FEWEST_CUSTOMERS = 3  # behind a feature: a rarer one is noise, and may be someone's name

Scores = NDArray[np.float64]


@one_thread
def fit_scores(
    described: list[dict[str, float]],
    owners: Sequence[str],
    classes: NDArray[np.intp],
    more: Scores | None = None,
) -> tuple[list[str], Scores, Scores]:
    """The features kept, a row of slopes for each and then for each column of `more`, and the intercepts."""
    # In order of appearance, since customer keys differ between workspaces.
    numbers: dict[str, int] = {}
    customers = np.array([numbers.setdefault(owner, len(numbers)) for owner in owners])
    names, features = _common_features(described, customers)
    if more is not None:
        features = sparse.hstack([features, sparse.csr_matrix(more)], format="csr")
    kinds = int(classes.max()) + 1
    held_out = np.zeros((len(classes), kinds))
    for fold in range(_CALIBRATION_FOLDS):
        is_held = customers % _CALIBRATION_FOLDS == fold
        slopes, intercepts = _regress(features[~is_held], classes[~is_held], kinds)
        held_out[is_held] = features[is_held] @ slopes + intercepts
    slopes, intercepts = _regress(features, classes, kinds)
    sharpness, shifts = _calibrate(held_out, classes)
    return names, sharpness * slopes, sharpness * intercepts + shifts


def _common_features(
    described: list[dict[str, float]], customers: NDArray[np.int64]
) -> tuple[list[str], Any]:
    vectorizer = DictVectorizer()
    features = sparse.csr_matrix(vectorizer.fit_transform(described))
    rows = np.arange(len(customers))
    by_customer = sparse.csr_matrix((np.ones(len(rows)), (customers, rows))) @ features
    kept = np.flatnonzero(by_customer.getnnz(axis=0) >= _FEWEST_CUSTOMERS)
    return [vectorizer.feature_names_[column] for column in kept], features[:, kept]


def _regress(features: Any, moves: NDArray[np.intp], kinds: int) -> tuple[Scores, Scores]:
    """Slopes and intercepts. A move that these rows lack gets the share of half a row."""
    slopes = np.zeros((features.shape[1], kinds))
    counts = np.bincount(moves, minlength=kinds)
    intercepts = np.log((counts + 0.5) / (counts + 0.5).sum())
    present = np.flatnonzero(counts)
    if len(present) < 2 or not features.shape[1]:
        return slopes, intercepts
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = LogisticRegression(C=_STRENGTH, solver="newton-cg", tol=1e-3).fit(features, moves)
    # For two classes scikit-learn gives one score, that of the second.
    scored = present[-len(fitted.intercept_) :]
    intercepts[present] = 0
    slopes[:, scored], intercepts[scored] = fitted.coef_.T, fitted.intercept_
    return slopes, intercepts - np.mean(intercepts[present])


def _calibrate(scores: Scores, moves: NDArray[np.intp]) -> tuple[float, Scores]:
    """The factor, and the shift for each move, that make held-out scores most likely."""

    def loss(point: Scores) -> float:
        chances = log_softmax(point[0] * scores + point[1:], axis=1)
        # The penalty keeps a move that was made once or twice finite.
        return float(-chances[np.arange(len(moves)), moves].sum() + 0.1 * point[1:] @ point[1:])

    start = np.r_[1.0, np.zeros(scores.shape[1])]
    best = minimize(loss, start, method="L-BFGS-B", bounds=[(0, 3)] + [(None, None)] * scores.shape[1]).x
    return float(best[0]), best[1:]
