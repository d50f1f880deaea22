"""Logistic regression for a turn of several sentences, of which one may decide its class.

Each sentence gets a score for each class, and the turn's score is their log-sum-exp. So a refusal settles a
turn, however much chat surrounds it. scikit-learn has no such multiple-instance model.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import log_softmax

from walkaway.core.blas import one_thread

Vector = NDArray[np.float64]
_ITERATIONS = 100
_SENTENCES_ADDED = 3


@dataclass(frozen=True)
class Sentence:
    values: Vector  # the features that every sentence has
    terms: Mapping[str, float]  # the rest, by name


@dataclass(frozen=True)
class SentenceRegression:
    terms: NDArray[np.str_]
    weights: Vector  # a row for each value and then for each term; a column for each class

    def scores(self, turn: Sequence[Sentence]) -> Vector:
        """The log of each class's chance, up to a constant."""
        by_sentence = []
        for sentence in turn:
            known = {self._rows[term]: value for term, value in sentence.terms.items() if term in self._rows}
            by_values = sentence.values @ self.weights[: len(sentence.values)]
            by_sentence.append(by_values + np.array(list(known.values())) @ self.weights[list(known)])
        # Without a limit, enough idle sentences would add up to more than a decisive one.
        return np.asarray(np.logaddexp.reduce(np.sort(by_sentence, axis=0)[-_SENTENCES_ADDED:]))

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {
            term: row for row, term in enumerate(self.terms.tolist(), len(self.weights) - len(self.terms))
        }


@one_thread
def fit_regression(
    turns: Sequence[Sequence[Sentence]], classes: Sequence[int], spread: float
) -> SentenceRegression:
    """Classes count from 0, and weigh the same. `spread` is the weights' standard deviation beforehand."""
    from sklearn.feature_extraction import DictVectorizer

    sentences = [sentence for turn in turns for sentence in turn]
    sizes = [len(turn) for turn in turns]
    starts, turn_of = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(turns)), sizes)
    values = np.array([sentence.values for sentence in sentences], dtype=np.float32)
    vectorizer = DictVectorizer(sort=False)
    terms = sparse.csr_array(vectorizer.fit_transform(sentence.terms for sentence in sentences))
    counts = np.bincount(classes)
    wanted, importance = np.eye(len(counts))[classes], (counts.mean() / counts[classes])[:, None]

    def loss(flat: Vector) -> tuple[float, Vector]:
        of_values, of_terms = np.split(flat.reshape(-1, len(counts)), [values.shape[1]])
        by_sentence = values @ of_values.astype(np.float32) + terms @ of_terms
        by_turn = np.logaddexp.reduceat(by_sentence, starts)
        logs = log_softmax(by_turn, axis=1)
        errors = (importance * (np.exp(logs) - wanted))[turn_of] * np.exp(by_sentence - by_turn[turn_of])
        slopes = np.vstack([values.T @ errors.astype(np.float32), terms.T @ errors]).ravel()
        return flat @ flat / (2 * spread**2) - (importance * wanted * logs).sum(), slopes + flat / spread**2

    start = np.zeros((values.shape[1] + terms.shape[1]) * len(counts))
    best = scipy.optimize.minimize(
        loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}
    ).x
    return SentenceRegression(
        np.array(vectorizer.feature_names_, dtype=np.str_), best.reshape(-1, len(counts))
    )
