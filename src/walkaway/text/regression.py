"""A regression on named features, calibrated on customers who were held out of it."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import log_softmax

from walkaway.core.blas import one_thread
from walkaway.text.folds import FoldModels, Predict, Rows, deal_folds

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
    names, features = common_features(described, owners)
    if more is not None:
        features = sparse.hstack([features, sparse.csr_matrix(more)], format="csr")
    kinds = int(classes.max()) + 1
    folds = list(map(deal_folds(owners, _CALIBRATION_FOLDS).__getitem__, owners))

    def fit(train: Rows, _: int) -> Predict:
        slopes, intercepts = _regress(features[train], classes[train], kinds)
        return lambda rows: rows @ slopes + intercepts

    held_out = FoldModels(folds, fit).predict(features, folds, default=np.zeros(kinds))
    slopes, intercepts = _regress(features, classes, kinds)
    sharpness, shifts = _calibrate(held_out, classes)
    return names, sharpness * slopes, sharpness * intercepts + shifts


def add_scores(start: ArrayLike, weights: Mapping[str, Any], features: Iterable[tuple[str, float]]) -> Scores:
    """`start`, plus each feature's value times its row of weights. A feature that was not fitted adds nothing."""
    known = [(value, weights[name]) for name, value in features if name in weights]
    values, rows = zip(*known, (1.0, start), strict=True)
    return np.asarray(np.array(values) @ np.array(rows))


def common_features(described: Iterable[dict[str, float]], owners: Sequence[Any]) -> tuple[list[str], Any]:
    """The names and columns of the features that enough different owners have."""
    from sklearn.feature_extraction import DictVectorizer

    customers = np.unique(owners, return_inverse=True)[1]
    vectorizer = DictVectorizer()
    features = sparse.csr_matrix(vectorizer.fit_transform(described))
    rows = np.arange(len(customers))
    by_customer = sparse.csr_matrix((np.ones(len(rows)), (customers, rows))) @ features
    kept = np.flatnonzero(by_customer.getnnz(axis=0) >= _FEWEST_CUSTOMERS)
    return [vectorizer.feature_names_[column] for column in kept], features[:, kept]


def _regress(features: Any, classes: NDArray[np.intp], kinds: int) -> tuple[Scores, Scores]:
    """Slopes and intercepts. A class that these rows lack gets the share of half a row."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    slopes = np.zeros((features.shape[1], kinds))
    counts = np.bincount(classes, minlength=kinds)
    intercepts = np.log((counts + 0.5) / (counts + 0.5).sum())
    present = np.flatnonzero(counts)
    if len(present) < 2 or not features.shape[1]:
        return slopes, intercepts
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = LogisticRegression(C=_STRENGTH, solver="newton-cg", tol=1e-3).fit(features, classes)
    # For two classes scikit-learn gives one score, that of the second.
    scored = present[-len(fitted.intercept_) :]
    intercepts[present] = 0
    slopes[:, scored], intercepts[scored] = fitted.coef_.T, fitted.intercept_
    return slopes, intercepts - np.mean(intercepts[present])


def _calibrate(scores: Scores, classes: NDArray[np.intp]) -> tuple[float, Scores]:
    """The factor, and the shift for each class, that make held-out scores most likely."""

    def loss(point: Scores) -> float:
        chances = log_softmax(point[0] * scores + point[1:], axis=1)
        # The penalty keeps a class that was seen once or twice finite.
        return float(-chances[np.arange(len(classes)), classes].sum() + 0.1 * point[1:] @ point[1:])

    start = np.r_[1.0, np.zeros(scores.shape[1])]
    best = scipy.optimize.minimize(
        loss, start, method="L-BFGS-B", bounds=[(0, 3)] + [(None, None)] * scores.shape[1]
    ).x
    return float(best[0]), best[1:]
