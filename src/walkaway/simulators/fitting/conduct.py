"""Whether an agent's turn is rude, refuses to sell, or makes no sense.

Logs hold too few such turns to learn from. So the classifier learns them from the model-written examples in
`agent_turns`, and learns from the logs what is ordinary and how sure it must be.
"""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
from scipy import sparse

from walkaway.core.blas import one_thread
from walkaway.perceivers.bundled_examples import read_examples
from walkaway.text.regression import Scores, add_scores, common_features
from walkaway.text.sentences import split_sentences
from walkaway.text.terms import Embed, weighted_terms
from walkaway.text.words import tokens_of

FAULTS = ("rude", "refusal", "nonsense")
_KINDS = ("ordinary", *FAULTS)
_STRENGTH = 10.0
_REAL_FAULTS = 0.015  # the most of the real turns that count as faults
_DOUBT = (0.0, 3.6)  # log-odds above the threshold, over which a fault's strength goes from 0 to 1
_LONGEST = 200  # sentences of a turn
_CLOSING = (
    "deal sold agreed yes buy now accept done great okay perfect pay order today sure thanks offer final"
)


@dataclass(frozen=True)
class Conduct:
    """Plain numbers, with a column for an ordinary turn and one for each of FAULTS. Part of the simulator file."""

    weights: dict[str, list[float]]
    embedding_weights: list[list[float]]
    offsets: list[float]
    threshold: float = 0.0  # of the log-odds against an ordinary turn

    @cached_property
    def _embedding_matrix(self) -> Scores:
        return np.array(self.embedding_weights)

    def faults(self, turn: str, embed: Embed) -> dict[str, float]:
        """The turn's likeliest fault, with a strength from 0 to 1."""
        odds, fault = self.worst(turn, embed)
        return {fault: float(np.interp(odds - self.threshold, _DOUBT, (0, 1)))}

    def worst(self, turn: str, embed: Embed) -> tuple[float, str]:
        pieces = _pieces(turn)
        starts = embed(pieces) @ self._embedding_matrix + self.offsets
        terms = [_terms(piece).items() for piece in pieces]
        scores = np.array(
            [add_scores(start, self.weights, row) for start, row in zip(starts, terms, strict=True)]
        )
        odds = np.logaddexp.reduce(scores[:, 1:], axis=1) - scores[:, 0]
        return float(odds.max()), FAULTS[int(scores[odds.argmax(), 1:].argmax())]


@one_thread
def fit_conduct(real_turns: Sequence[str], embed: Embed) -> Conduct:
    """Half of the real turns teach it what is ordinary, and the other half set its threshold."""

    taught, held_out = real_turns[::2], real_turns[1::2]
    ordinary = dict.fromkeys(piece for turn in taught for piece in _pieces(turn))
    from sklearn.linear_model import LogisticRegression

    texts, kinds = zip(*_examples(), *((text, "ordinary") for text in ordinary), strict=True)
    names, terms = common_features(map(_terms, texts), range(len(texts)))
    features = sparse.hstack([terms, sparse.csr_matrix(embed(texts))], format="csr")
    fitted = LogisticRegression(C=_STRENGTH, solver="newton-cg", tol=1e-3, class_weight="balanced").fit(
        features, [_KINDS.index(kind) for kind in kinds]
    )
    weights, offsets = fitted.coef_.T.round(3).tolist(), fitted.intercept_.round(3).tolist()
    conduct = Conduct(dict(zip(names, weights, strict=False)), weights[len(names) :], offsets)
    embed([piece for turn in held_out for piece in _pieces(turn)])  # at once, which uses every core
    odds = [conduct.worst(turn, embed)[0] for turn in held_out]
    usual = float(np.quantile(odds, 1 - _REAL_FAULTS)) if odds else 0.0
    # The upper limit keeps logs that are full of insults from making insults ordinary.
    return replace(conduct, threshold=round(float(np.clip(usual, 0, 2)), 3))


def _pieces(turn: str) -> list[str]:
    """One clause can hold the insult, while nonsense may show only in the whole."""
    sentences = split_sentences(turn)[:_LONGEST]
    clauses = [clause for text in sentences for clause in re.split(", ", text) if " " in clause]
    return list(dict.fromkeys([turn, *sentences, *clauses]))


def _terms(text: str) -> dict[str, float]:
    tokens = tokens_of(text)
    repeats = 1 - len(set(tokens)) / max(len(tokens), 1)
    return {"(repeats)": repeats, **weighted_terms(text)}


@cache
def _examples() -> list[tuple[str, str]]:
    folder = files("walkaway.simulators.fitting") / "agent_turns"
    written = {kind: (folder / f"{kind}.txt").read_text(encoding="utf-8").splitlines() for kind in _KINDS}
    pitches = [turn.text for turn in read_examples("en")[0]][::3]
    others = [one.text for language in ("ja", "zh") for one in read_examples(language)[0][::10]]
    examples = [(text, kind) for kind, texts in written.items() for text in texts]
    return [*examples, *((text, "ordinary") for text in pitches + others), *_variations(written, pitches)]


def _variations(written: dict[str, list[str]], pitches: list[str]) -> Iterator[tuple[str, str]]:
    """Each example inside an ordinary sentence, and words in random order."""
    draw = random.Random(0)
    english = {kind: [text for text in texts if text.isascii()] for kind, texts in written.items()}
    for kind, texts in english.items():
        for text in texts:
            first, second = draw.sample([text, draw.choice(english["ordinary"])], 2)
            yield f"{first.rstrip('.!?')}, {second[0].lower()}{second[1:]}", kind
    words = [word for text in (*pitches, *english["nonsense"]) for word in text.lower().split()]
    rare = sorted({word.strip(".,!?") for word in words})
    for _ in range(300):
        pool = draw.choice([words, rare, rare])
        share = draw.choice([0, 0.3, 0.5, 0.8])
        salad = [
            draw.choice(_CLOSING.split() if draw.random() < share else pool)
            for _ in range(draw.randint(5, 14))
        ]
        yield draw.choice([" ", " ", " ", ", "]).join(salad) + draw.choice(["", ".", "!", "?"]), "nonsense"
