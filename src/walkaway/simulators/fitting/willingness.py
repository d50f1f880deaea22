"""The chances of a customer's next move: a regression on words and embeddings, calibrated on other customers."""

import warnings
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import block_diag
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from walkaway.core.turns import MOVES, Situation
from walkaway.simulators.fitting.labelled_conversation import Observation
from walkaway.simulators.fitting.real_replies import last_exchange
from walkaway.stats.blas import one_thread
from walkaway.stats.terms import Embed, main_directions, prefix_terms

_STRENGTH = 0.2  # the inverse of the penalty
_CALIBRATION_FOLDS = 3
_FEWEST_CUSTOMERS = 3  # behind a feature: a rarer one is noise, and may be someone's name
_LAST_TURN_NUMBER = 15
_BANDS = (0.25, 0.5, 0.75)
_NEVER = -50.0  # the score of a move that no customer made

Scores = NDArray[np.float64]
Edges = Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Willingness:
    """Plain numbers, in the order of MOVES. With `_describe`, they are part of the simulator file's format."""

    weights: dict[str, list[float]]
    offsets: list[float]
    band_edges: dict[str, list[float]]  # of the numeric profile fields
    embedding_weights: list[list[float]] = field(default_factory=list)  # for the vector from `_embedded`

    def chances(
        self, situation: Situation, is_buyer: bool | None = None, embed: Embed | None = None
    ) -> Scores:
        scores = np.array(self.offsets)
        if self.embedding_weights:
            assert embed
            scores += np.hstack(_embedded([situation], embed))[0] @ np.array(self.embedding_weights)
        for name, value in _describe(situation, is_buyer, self.band_edges):
            if name in self.weights:
                scores += value * np.array(self.weights[name])
        chances: Scores = softmax(np.where(np.array(self.offsets) > _NEVER, scores, -np.inf))
        return chances


@one_thread
def fit_willingness(
    observations: Sequence[Observation], with_intent: bool, embed: Embed | None = None
) -> Willingness:
    edges = _band_edges(observations)
    described = [
        dict(
            _describe(
                observation.situation, observation.conversation.is_buyer if with_intent else None, edges
            )
        )
        for observation in observations
    ]
    customers = _customer_numbers(observations)
    names, features = _common_features(described, customers)
    directions = np.zeros((0, 0))
    if embed:
        parts = _embedded([observation.situation for observation in observations], embed)
        directions = block_diag(*map(main_directions, parts))
        features = sparse.hstack([features, sparse.csr_matrix(np.hstack(parts) @ directions)], format="csr")
    seen, moves = np.unique(
        [MOVES.index(observation.move) for observation in observations], return_inverse=True
    )

    held_out = np.zeros((len(observations), len(seen)))
    for fold in range(_CALIBRATION_FOLDS):
        is_held = customers % _CALIBRATION_FOLDS == fold
        slopes, intercepts = _regress(features[~is_held], moves[~is_held], len(seen))
        held_out[is_held] = features[is_held] @ slopes + intercepts
    slopes, intercepts = _regress(features, moves, len(seen))
    sharpness, shifts = _calibrate(held_out, moves)

    weights, offsets = np.zeros((len(slopes), len(MOVES))), np.full(len(MOVES), _NEVER)
    weights[:, seen], offsets[seen] = sharpness * slopes, sharpness * intercepts + shifts
    # Rounded, so that the last digits of another machine's arithmetic rarely change a draw.
    of_words, of_embedding = weights[: len(names)].round(4), (directions @ weights[len(names) :]).round(4)
    return Willingness(
        dict(zip(names, of_words.tolist(), strict=True)),
        offsets.round(4).tolist(),
        edges,
        of_embedding.tolist(),
    )


def _embedded(situations: Sequence[Situation], embed: Embed) -> list[NDArray[np.float32]]:
    """The customer's last turn, and the agent's."""
    return [embed(texts) for texts in zip(*map(last_exchange, situations), strict=True)]


def _describe(situation: Situation, is_buyer: bool | None, edges: Edges) -> Iterator[tuple[str, float]]:
    turn = f"turn {min(situation.customer_turn, _LAST_TURN_NUMBER)}"
    terms = list(prefix_terms([turn.text for turn in situation.prefix]))
    yield turn, 1.0
    yield from terms
    for name, value in situation.profile.items():
        if value is not None:
            band = bisect_right(edges[name], value) if name in edges and _is_number(value) else value
            yield f"profile {name} {band}", 0.3
    if is_buyer is not None:
        # The same question draws a yes from a buyer and a no from the others.
        intent = "buyer" if is_buyer else "non-buyer"
        yield intent, 3.0
        yield f"{intent} {turn}", 1.0
        yield from ((f"{intent} {name}", 0.7 * value) for name, value in terms if name.startswith("agent:"))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _band_edges(observations: Sequence[Observation]) -> dict[str, list[float]]:
    numbers = defaultdict(list)
    for profile in {
        observation.conversation.conversation_id: observation.conversation.profile
        for observation in observations
    }.values():
        for name, value in profile.items():
            if _is_number(value):
                numbers[name].append(value)
    return {
        name: np.quantile(values, _BANDS).tolist() for name, values in numbers.items() if len(set(values)) > 6
    }


def _customer_numbers(observations: Sequence[Observation]) -> NDArray[np.int64]:
    """In order of appearance, since customer keys differ between workspaces."""
    numbers: dict[str, int] = {}
    return np.array(
        [numbers.setdefault(observation.conversation.owner, len(numbers)) for observation in observations]
    )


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
