"""A correction to the shipped perceiver's chances, fitted on labelled turns."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import log_softmax

from walkaway.core.blas import one_thread
from walkaway.core.turns import DEPTH, STAGES
from walkaway.perceivers.embedded_perceiver import Reading
from walkaway.text.words import WORD_OR_MARK

# Part of the cache key: raise it with any change here that can alter a label.
TAUGHT_VERSION = 1
# How far each group of weights is expected to move from zero, where the shipped perceiver stands.
SPREADS = {"sharpness": 0.5, "stage": 0.5, "chances": 0.3, "embedding": 1.0, "words": 1.0}
_SMALLEST_CHANCE = 0.01  # so that labels can overturn even a reading that the shipped perceiver is sure of

Array = NDArray[np.float64]


class TaughtHead:
    """Logistic regression that starts from the shipped log-chances, on readings from one encoder.

    The penalty pulls it back to them, so a few labels change little, and a stage that no label names can
    still be given. scikit-learn's regression takes no such offset.
    """

    @one_thread
    def __init__(self, readings: Sequence[Reading], texts: Sequence[str], stages: Sequence[str]) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self._words = TfidfVectorizer(
            preprocessor=_folded, token_pattern=WORD_OR_MARK.pattern, ngram_range=(1, 2), sublinear_tf=True
        ).fit(texts)
        shipped, features = _log_chances(readings), self._features(readings, texts)
        wanted = np.eye(len(STAGES))[[DEPTH[stage] for stage in stages]]

        def loss(weights: Array) -> tuple[float, Array]:
            logs = log_softmax(_scores(weights, shipped, features), axis=1)
            errors = np.exp(logs) - wanted
            slopes = np.append(SPREADS["sharpness"] * (errors * shipped).sum(), features.T @ errors)
            return weights @ weights / 2 - (wanted * logs).sum(), slopes + weights

        start = np.zeros(1 + features.shape[1] * len(STAGES))
        self._weights = scipy.optimize.minimize(
            loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-7}
        ).x

    def stages(self, readings: Sequence[Reading], texts: Sequence[str]) -> list[str]:
        scores = _scores(self._weights, _log_chances(readings), self._features(readings, texts))
        return [STAGES[depth] for depth in scores.argmax(axis=1)]

    def _features(self, readings: Sequence[Reading], texts: Sequence[str]) -> sparse.csr_matrix:
        groups = {
            "stage": np.ones((len(texts), 1)),
            "chances": _log_chances(readings),
            "embedding": np.array([reading.embedding for reading in readings]),
            "words": self._words.transform(texts),
        }
        return sparse.hstack([SPREADS[name] * group for name, group in groups.items()], format="csr")


def _scores(weights: Array, shipped: Array, features: sparse.csr_matrix) -> Array:
    sharpness = 1 + SPREADS["sharpness"] * weights[0]
    return np.asarray(sharpness * shipped + features @ weights[1:].reshape(-1, len(STAGES)))


def _log_chances(readings: Sequence[Reading]) -> Array:
    logs = np.log(np.array([reading.chances for reading in readings]) + _SMALLEST_CHANCE)
    return np.asarray(logs - logs.mean(axis=1, keepdims=True))


def _folded(text: str) -> str:
    return re.sub(r"\d+", "0", unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))
