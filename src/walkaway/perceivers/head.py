"""Small classifiers over sentence embeddings, fitted on the bundled example turns.

The examples are model-written and model-labelled. Fitting takes seconds, so no fitted weights are shipped.
"""

import csv
import hashlib
import io
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from walkaway.core.turns import STAGES, TACTICS

# Part of the cache key: raise it with any change, here or in the encoder, that can alter a label.
HEAD_VERSION = 1
CUSTOMER_EXAMPLES = "customer_turns.csv"
AGENT_EXAMPLES = "agent_turns.csv"

Vector = NDArray[np.float64]
Embed = Callable[[str], Vector]

# A bare reply has no stage of its own: it takes one from what the agent asked for.
BARE_REPLIES = ("yes", "no", "amount")
STAGES_OF_BARE_REPLIES = {
    "small-talk": ("exploring", "exploring", "exploring"),
    "information": ("engaging", "engaging", "engaging"),
    "interest": ("engaging", "resisting", "engaging"),
    "terms": ("considering", "resisting", "considering"),
    "commitment": ("deciding", "resisting", "deciding"),
    "nothing": ("engaging", "resisting", "considering"),
}
READINGS = STAGES + BARE_REPLIES
ASKS = tuple(STAGES_OF_BARE_REPLIES)

# A refusal or a commitment settles a turn's stage, however much chat surrounds it. In the order of STAGES.
STAGE_SALIENCE = np.array([1.0, 0.2, 0.6, 0.8, 1.0])
SALIENCE_POWER = 4
LAST_SENTENCE_WEIGHT = 2.0
SENTENCE_WORDS = 25
WHOLE_TURN_WORDS = 40
_REMEMBERED_TEXTS = 4096


class TextClassifier:
    """Logistic regression on an embedding plus word pairs, which catch the negations that it blurs."""

    def __init__(self, embed: Embed, classes: Sequence[str], examples: Sequence[tuple[str, str]]) -> None:
        texts = [text for text, _ in examples]
        self._embed = embed
        self._words = TfidfVectorizer(
            preprocessor=lambda text: re.sub(r"\d+", "0", text.lower().replace("’", "'")),
            token_pattern=r"[a-z']+|[?$£€0]",
            ngram_range=(1, 2),
            sublinear_tf=True,
        ).fit(texts)
        self._regression = LogisticRegression(C=10, class_weight="balanced", max_iter=500)
        self._regression.fit(self._features(texts), [classes.index(name) for _, name in examples])

    def probabilities(self, texts: Sequence[str]) -> Vector:
        """One row a text, one column a class."""
        return np.asarray(self._regression.predict_proba(self._features(texts)))

    def _features(self, texts: Sequence[str]) -> sparse.csr_matrix:
        embeddings = np.array([self._embed(text) for text in texts])
        return sparse.hstack([embeddings, 0.7 * self._words.transform(texts)], format="csr")


class Head:
    def __init__(self, embed: Embed) -> None:
        # A one-sentence turn is read twice, and an agent's turn once for each simulator.
        embed = lru_cache(_REMEMBERED_TEXTS)(embed)
        self._bare_reply_stages = lru_cache(_REMEMBERED_TEXTS)(self._read_bare_reply_stages)
        customer, agent = read_examples(CUSTOMER_EXAMPLES), read_examples(AGENT_EXAMPLES)
        self._reading = TextClassifier(embed, READINGS, [(row["text"], row["reading"]) for row in customer])
        self._ask = TextClassifier(embed, ASKS, [(row["text"], row["asks_for"]) for row in agent])
        self._tactic = TextClassifier(embed, TACTICS, [(row["text"], row["tactic"]) for row in agent])

    def chances(self, agent_turn: str, customer_turn: str) -> Vector:
        """In the order of STAGES."""
        stages_by_reading = np.vstack([np.eye(len(STAGES)), self._bare_reply_stages(agent_turn)])
        by_sentence = self._reading.probabilities(split_sentences(customer_turn)) @ stages_by_reading
        weights = (by_sentence @ STAGE_SALIENCE) ** SALIENCE_POWER
        weights[-1] *= LAST_SENTENCE_WEIGHT
        scores = np.average(by_sentence, axis=0, weights=weights)
        # Read whole, a long turn gives its topic and drowns its decision.
        if len(customer_turn.split()) <= WHOLE_TURN_WORDS:
            scores += self._reading.probabilities([customer_turn])[0] @ stages_by_reading
        return np.asarray(scores / scores.sum())

    def tactic(self, agent_turn: str) -> str:
        whole, last = self._tactic.probabilities([agent_turn, split_sentences(agent_turn)[-1]])
        return TACTICS[int((2 * whole + last).argmax())]

    def _read_bare_reply_stages(self, agent_turn: str) -> Vector:
        """One row a bare reply, one column a stage, given the agent's last question."""
        sentences = split_sentences(agent_turn.strip() or "Hello")
        questions = [sentence for sentence in sentences if "?" in sentence]
        asks = self._ask.probabilities([(questions or sentences)[-1]])[0]
        shares = np.zeros((len(BARE_REPLIES), len(STAGES)))
        for probability, stages in zip(asks, STAGES_OF_BARE_REPLIES.values(), strict=True):
            for reply, stage in enumerate(stages):
                shares[reply, STAGES.index(stage)] += probability
        return shares


def split_sentences(turn: str) -> list[str]:
    """Run-on sentences are cut further, at clauses and then by length, so that every word is read."""
    pieces = []
    for sentence in re.split(r"(?<=[.!?])\s+|\n", turn):
        is_run_on = len(sentence.split()) > SENTENCE_WORDS
        for clause in re.split(r"[,;] | (?=(?:but|so|anyway) )", sentence) if is_run_on else [sentence]:
            words = clause.split()
            pieces += [
                " ".join(words[at : at + SENTENCE_WORDS]) for at in range(0, len(words), SENTENCE_WORDS)
            ]
    return [piece for piece in pieces if re.search(r"\w", piece)] or [turn]


def read_examples(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(_examples_text(name))))


def examples_digest() -> str:
    text = _examples_text(CUSTOMER_EXAMPLES) + _examples_text(AGENT_EXAMPLES)
    return hashlib.sha256(text.encode()).hexdigest()


def _examples_text(name: str) -> str:
    return (files("walkaway.perceivers") / "examples" / name).read_text(encoding="utf-8")
