"""The classifiers that read one language from sentence embeddings and words, fitted on the bundled examples."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from scipy.special import softmax

from walkaway.core.turns import DEPTH, STAGES, TACTICS
from walkaway.perceivers.bundled_examples import ASKS, read_examples
from walkaway.perceivers.sentence_regression import Sentence, SentenceRegression, Vector, fit_regression
from walkaway.text.sentences import character_terms, last_question, split_sentences, word_terms
from walkaway.text.words import chunks_of

# Part of the cache key: raise it with any change, here or in the encoder, that can alter a label.
HEAD_VERSION = 2

Embed = Callable[[str], Vector]


@dataclass(frozen=True)
class Recipe:
    examples: str  # the language of the examples
    terms: Callable[[str], list[str]]  # words catch the negations that an embedding blurs
    spread: float  # of the weights
    leans: Mapping[str, float]  # added to a stage's score


OTHER_LANGUAGES = "other"
# The fit weighs the stages alike, but the last two are the rarest in real chats.
_RARE_STAGES = {"considering": -0.4, "deciding": -0.4}
RECIPES = {
    "en": Recipe("en", word_terms, 1.5, _RARE_STAGES),
    "ja": Recipe("ja", character_terms, 2.0, {"resisting": -0.1}),
    "zh": Recipe("zh", character_terms, 2.0, {}),
    # A multilingual encoder puts a translation near its original, but English words would mislead.
    OTHER_LANGUAGES: Recipe("en", lambda _: [], 1.5, _RARE_STAGES),
}
_SHORT = 4  # words; up to here the agent's question counts in full, and past twice as many not at all
_ASK_WEIGHT = 0.3
_AGENT_SPREAD = 4.0
_ANY_ASK = np.full(len(ASKS), 1 / len(ASKS))
_REMEMBERED_TEXTS = 4096


class Head:
    """Call `fit` or `load` before anything else."""

    def __init__(self, recipe: Recipe, embed: Embed) -> None:
        self._recipe = recipe
        # An agent's turn is read once for each simulator.
        self._embed = lru_cache(_REMEMBERED_TEXTS)(embed)
        self._rarity: dict[str, float] = {}
        self._regressions: dict[str, SentenceRegression] = {}

    def chances(self, agent_turn: str, customer_turn: str) -> Vector:
        """In the order of STAGES."""
        sentences = split_sentences(customer_turn)
        asks = _ANY_ASK
        if agent_turn.strip():
            asks = softmax(self._regressions["ask"].scores([self._sentence(last_question(agent_turn))]))
        scores = self._regressions["stage"].scores([self._reply(text, asks) for text in sentences])
        return np.asarray(softmax(scores + [self._recipe.leans.get(stage, 0) for stage in STAGES]))

    def embedding(self, turn: str) -> Vector:
        total = np.sum([self._embed(text) for text in split_sentences(turn)], axis=0)
        return np.asarray(total / np.linalg.norm(total))

    def tactic(self, agent_turn: str) -> str:
        return TACTICS[int(self._regressions["tactic"].scores(self._sentences(agent_turn)).argmax())]

    def fit(self) -> None:
        agent, customer = read_examples(self._recipe.examples)
        turns = [turn.text for turn in agent] + [turn.text for turn in customer]
        self._learn_rarity([text for turn in turns for text in split_sentences(turn)])
        asks: dict[str | None, Vector] = {ask: np.eye(len(ASKS))[place] for place, ask in enumerate(ASKS)}
        asks[None] = _ANY_ASK
        self._regressions = {
            "stage": fit_regression(
                [
                    [self._reply(text, asks[turn.ask]) for text in split_sentences(turn.text)]
                    for turn in customer
                ],
                [DEPTH[turn.stage] for turn in customer],
                self._recipe.spread,
            ),
            "ask": fit_regression(
                [[self._sentence(last_question(turn.text))] for turn in agent],
                [ASKS.index(turn.ask) for turn in agent],
                _AGENT_SPREAD,
            ),
            "tactic": fit_regression(
                [self._sentences(turn.text) for turn in agent],
                [TACTICS.index(turn.tactic) for turn in agent],
                _AGENT_SPREAD,
            ),
        }

    def save(self, file: Path) -> None:
        arrays = {
            "terms": np.array(list(self._rarity), np.str_),
            "rarity": np.array(list(self._rarity.values())),
        }
        for name, regression in self._regressions.items():
            arrays |= {f"{name}_terms": regression.terms, f"{name}_weights": regression.weights}
        with file.open("wb") as stream:
            np.savez_compressed(stream, allow_pickle=False, **arrays)

    def load(self, file: Path) -> None:
        with np.load(file) as arrays:
            self._rarity = dict(zip(arrays["terms"].tolist(), arrays["rarity"].tolist(), strict=True))
            self._regressions = {
                name: SentenceRegression(arrays[f"{name}_terms"], arrays[f"{name}_weights"])
                for name in ("stage", "ask", "tactic")
            }

    def _learn_rarity(self, sentences: Sequence[str]) -> None:
        """Inverse document frequencies. A term seen once is left out."""
        counts = Counter(term for text in sentences for term in dict.fromkeys(self._recipe.terms(text)))
        self._rarity = {term: 1 + math.log(len(sentences) / n) for term, n in counts.items() if n > 1}

    def _sentences(self, turn: str) -> list[Sentence]:
        return [self._sentence(text) for text in split_sentences(turn)]

    def _sentence(self, text: str) -> Sentence:
        terms = {term: self._rarity[term] for term in self._recipe.terms(text) if term in self._rarity}
        length = math.hypot(*terms.values())
        return Sentence(
            np.append(self._embed(text), 0.5), {term: value / length for term, value in terms.items()}
        )

    def _reply(self, text: str, asks: Vector) -> Sentence:
        """A short reply's words count again with what the agent asked for, since they take their sense from it."""
        alone, words = self._sentence(text), max(len(chunks_of(text)), _SHORT)
        in_context = asks * ((_SHORT / words) ** 2 if words <= 2 * _SHORT else 0)
        terms = {
            f"{ask}|{term}": weight * value
            for ask, weight in zip(ASKS, in_context.tolist(), strict=True)
            if weight
            for term, value in alone.terms.items()
        }
        values = np.concatenate([alone.values, _ASK_WEIGHT * asks, _ASK_WEIGHT * in_context])
        return Sentence(values, {**alone.terms, **terms})
