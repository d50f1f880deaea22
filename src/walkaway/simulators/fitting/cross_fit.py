"""All that a fitted simulator knows, and the cross-fitting that keeps it from knowing whom it plays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from walkaway.core.digest import seed_from
from walkaway.core.turns import MOVES
from walkaway.simulators.fitting.habits import Habits, measure_habits
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation, Observation
from walkaway.simulators.fitting.real_replies import RealReply, ReplyIndex
from walkaway.simulators.fitting.willingness import Scores, Willingness, fit_willingness

FOLDS = 5
# Raise it with any change that can alter what is fitted: it starts a new series of nights.
FIT_VERSION = 1


@dataclass
class Fit:
    replies: ReplyIndex
    buyer_share: float
    observations: Sequence[Observation] = ()
    models: dict[bool, Willingness] = field(default_factory=dict)  # by whether they know the intent

    @classmethod
    def of(cls, conversations: Sequence[LabelledConversation]) -> "Fit":
        observations = [
            observation for conversation in conversations for observation in conversation.observations()
        ]
        buyer_share = sum(conversation.is_buyer for conversation in conversations) / max(
            len(conversations), 1
        )
        return cls(
            ReplyIndex([RealReply.of(observation) for observation in observations]), buyer_share, observations
        )

    def __post_init__(self) -> None:
        moves = [MOVES.index(reply.move) for reply in self.replies.all if reply.customer_turn > 1]
        self.blind_chances: Scores = np.bincount(moves, minlength=len(MOVES)) / max(len(moves), 1)
        self._habits: dict[str, Habits] = {}

    def habits(self, language: str) -> Habits:
        if language not in self._habits:
            spoken = [reply for reply in self.replies.all if reply.language == language]
            self._habits[language] = measure_habits(spoken or self.replies.all)
        return self._habits[language]

    def willingness(self, with_intent: bool) -> Willingness:
        if with_intent not in self.models:
            self.models[with_intent] = fit_willingness(self.observations, with_intent)
        return self.models[with_intent]


class CrossFit:
    def __init__(
        self, conversations: Sequence[LabelledConversation], own_folds: Mapping[str, Sequence[int]]
    ) -> None:
        """`own_folds` gives, for a conversation, the folds that hold it or its customer."""
        self.conversations = conversations
        self._own_folds = own_folds
        self._fits: dict[frozenset[int], Fit] = {}

    def without_customer_of(self, conversation_id: str) -> Fit:
        # Any fold would do for a stranger; one of the usual five saves a sixth fit.
        held_out = frozenset(self._own_folds.get(conversation_id) or [seed_from(conversation_id) % FOLDS])
        if held_out not in self._fits:
            self._fits[held_out] = Fit.of(
                [conversation for conversation in self.conversations if conversation.fold not in held_out]
            )
        return self._fits[held_out]
