"""Real customers' replies, found by the situation that they answered."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walkaway.core.turns import Situation
from walkaway.simulators.fitting.labelled_conversation import Observation
from walkaway.text.masking import Masker
from walkaway.text.terms import terms_of

_WEIGHT_OF_OWN_TURN = 0.5  # against the agent's last turn
_COST_OF_A_TURN_APART = 0.01


@dataclass(frozen=True)
class RealReply:
    """Its fields are part of the simulator file's format."""

    customer_turn: int
    own_turn: str  # the customer's one before, or empty
    agent_turn: str
    move: str
    text: str | None
    language: str
    conversation_id: str | None = None  # not in a file
    is_paying: bool | None = None  # at an exit: whether a payment followed

    @classmethod
    def of(cls, observation: Observation) -> "RealReply":
        situation, conversation = observation.situation, observation.conversation
        return cls(
            situation.customer_turn,
            *last_exchange(situation),
            observation.move,
            observation.text,
            situation.language,
            conversation.conversation_id,
            None if observation.text else conversation.is_buyer,
        )


class ReplyIndex:
    def __init__(self, replies: Sequence[RealReply]) -> None:
        self.all = list(replies)
        self._turns = np.array([reply.customer_turn for reply in replies])
        self._moves = np.array([reply.move for reply in replies])
        self._languages = np.array([reply.language for reply in replies])

    def like(self, situation: Situation, move: str | None = None) -> NDArray[np.intp]:
        """The places of those that could stand here: openings apart, and in the chat's language if any is."""
        is_usable = np.full(len(self.all), True) if move is None else self._moves == move
        for wish in (
            self._languages == situation.language,
            (self._turns == 1) == (situation.customer_turn == 1),
        ):
            if (is_usable & wish).any():
                is_usable &= wish
        return np.flatnonzero(is_usable)

    def nearest(
        self, situation: Situation, count: int, random: np.random.Generator, move: str | None = None
    ) -> list[RealReply]:
        """Scripted agents repeat themselves, so ties are common, and are broken at random."""
        places = random.permutation(self.like(situation, move))
        likeness = -_COST_OF_A_TURN_APART * np.abs(self._turns - situation.customer_turn)
        weights = (_WEIGHT_OF_OWN_TURN, 1.0)
        for (words, table), text, weight in zip(self._index, last_exchange(situation), weights, strict=True):
            likeness = likeness + weight * (table @ _weighted(words, text))
        order = np.argsort(-likeness[places].round(9), kind="stable")
        return [self.all[place] for place in places[order[:count]]]

    def prepare(self) -> None:
        if self.all:
            _ = self._index

    @cached_property
    def _index(self) -> list[tuple[Any, Any]]:
        from sklearn.feature_extraction.text import TfidfVectorizer

        index = []
        for texts in ([reply.own_turn for reply in self.all], [reply.agent_turn for reply in self.all]):
            # The extra term gives a vocabulary even where no turn has a word.
            words = TfidfVectorizer(analyzer=lambda text: terms_of(text) or [""])
            index.append((words, words.fit_transform(texts)))
        return index


def _weighted(words: Any, text: str) -> NDArray[np.float64]:
    """What `words.transform` gives, whose checks of its input take most of a served turn's time."""
    columns = [words.vocabulary_[term] for term in terms_of(text) or [""] if term in words.vocabulary_]
    vector, rarities = np.zeros(len(words.vocabulary_)), words.idf_[columns]
    vector[columns] = rarities / np.linalg.norm(rarities)
    return vector


def masked_replies(replies: Sequence[RealReply]) -> Iterator[RealReply]:
    """They are in the order of their conversations, each of which is masked as a whole."""
    numbers = [reply.customer_turn for reply in replies]
    starts = [place for place in range(1, len(replies)) if numbers[place] <= numbers[place - 1]]
    for start, end in pairwise([0, *starts, len(replies)]):
        masker = Masker([(reply.own_turn, reply.agent_turn, reply.text) for reply in replies[start:end]])
        for reply in replies[start:end]:
            own_turn, agent_turn, text = masker.mask_value([reply.own_turn, reply.agent_turn, reply.text])
            yield replace(reply, own_turn=own_turn, agent_turn=agent_turn, text=text)


def last_exchange(situation: Situation) -> tuple[str, str]:
    *_, customer, agent = "", "", *(turn.text for turn in situation.prefix[-2:])
    return customer, agent
