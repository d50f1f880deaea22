"""Folds of whole customers, and the cross-fitting that keeps a model from scoring a customer whom it has seen."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from walkaway.core.digest import seed_from

FOLDS = 5

Rows = NDArray[np.bool_]
Predict = Callable[[Any], Any]  # from rows of features to a score, or a row of scores, for each


def deal_folds(customers: Iterable[str], count: int = FOLDS) -> dict[str, int]:
    """Even folds, dealt in order of first appearance. Never sort by customer key: keys differ between workspaces."""
    return {customer: place % count for place, customer in enumerate(dict.fromkeys(customers))}


def lasting_fold(*name: object) -> int:
    """A fold that stays the same whoever else is drawn, so that a larger draw keeps its cached calls."""
    return seed_from(*name) % FOLDS


class FoldModels:
    def __init__(self, folds: ArrayLike, fit: Callable[[Rows, int], Predict | None]) -> None:
        """`fit` gets the rows to learn from and the fold that they leave out. It gives None if they are too few."""
        self._models = {fold: fit(np.asarray(folds) != fold, fold) for fold in np.unique(folds).tolist()}

    def predict(self, features: Any, folds: ArrayLike, default: ArrayLike) -> NDArray[np.float64]:
        """Each row by the model that left out its fold. Where there is none, the row gets `default`."""
        scores = np.full((features.shape[0], *np.shape(default)), default, dtype=float)
        for fold, model in self._models.items():
            if model and (rows := np.asarray(folds) == fold).any():
                scores[rows] = model(features[rows])
        return scores
