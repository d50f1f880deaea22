"""All that a fitted simulator knows, and the cross-fitting that keeps it from knowing whom it plays."""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from walkaway.core.digest import seed_from
from walkaway.core.errors import RunError
from walkaway.core.turns import LEAVING, MOVES, STAGES
from walkaway.perceivers.embeddings import Embeddings
from walkaway.simulators.fitting.habits import Habits, measure_habits
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation, Observation
from walkaway.simulators.fitting.real_replies import RealReply, ReplyIndex
from walkaway.simulators.fitting.willingness import Scores, Willingness, fit_willingness
from walkaway.stats.terms import Embed

FOLDS = 5
# Raise it with any change that can alter what is fitted: it starts a new series of nights.
FIT_VERSION = 1


@dataclass
class Fit:
    replies: ReplyIndex
    buyer_share: float
    observations: Sequence[Observation] = ()
    # By whether they know the intent, and whether they read embeddings.
    models: dict[tuple[bool, bool], Willingness] = field(default_factory=dict)
    exit_model: Willingness | None = None  # at an exit, its chance of deciding is that of having gone to pay
    embeddings: Embeddings | None = None

    @classmethod
    def of(cls, conversations: Sequence[LabelledConversation], embeddings: Embeddings | None = None) -> "Fit":
        observations = [
            observation for conversation in conversations for observation in conversation.observations()
        ]
        buyer_share = sum(conversation.is_buyer for conversation in conversations) / max(
            len(conversations), 1
        )
        return cls(
            ReplyIndex([RealReply.of(observation) for observation in observations]),
            buyer_share,
            observations,
            embeddings=embeddings,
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

    @cached_property
    def encoder(self) -> str | None:
        """The weights that suit the language of these chats."""
        languages = Counter(reply.language for reply in self.replies.all)
        return self.embeddings.encoder_for(languages) if self.embeddings else None

    def embed(self) -> Embed | None:
        if not (self.embeddings and self.encoder):
            return None
        if not (embed := self.embeddings.load(self.encoder)):
            raise RunError(
                f"The simulator's willingness model needs its sentence encoder. {self.embeddings.failure}"
            )
        return embed

    def willingness(self, with_intent: bool, with_embeddings: bool = False) -> Willingness:
        key = (with_intent, with_embeddings)
        if key not in self.models:
            embed = self.embed() if with_embeddings else None
            self.models[key] = fit_willingness(self.observations, with_intent, embed)
        return self.models[key]

    def exits(self) -> Willingness | None:
        """None if no customer fell silent, or the fit is from a file that has only one way to stop."""
        if not self.exit_model and (exits := [one for one in self.observations if one.move == LEAVING]):
            outcomes = [replace(one, move=STAGES[-1]) if one.conversation.is_buyer else one for one in exits]
            self.exit_model = fit_willingness(outcomes, with_intent=False)
        return self.exit_model


class CrossFit:
    def __init__(
        self,
        conversations: Sequence[LabelledConversation],
        own_folds: Mapping[str, Sequence[int]],
        embeddings: Embeddings | None = None,
    ) -> None:
        """`own_folds` gives, for a conversation, the folds that hold it or its customer."""
        self.conversations = conversations
        self._own_folds = own_folds
        self._embeddings = embeddings
        self._fits: dict[frozenset[int], Fit] = {}

    def with_own_folds(self, own_folds: Mapping[str, Sequence[int]]) -> "CrossFit":
        """For other conversations to play, with nothing fitted a second time."""
        other = copy(self)
        other._own_folds = own_folds
        return other

    def without_customer_of(self, conversation_id: str) -> Fit:
        # Any fold would do for a stranger; one of the usual five saves a sixth fit.
        held_out = frozenset(self._own_folds.get(conversation_id) or [seed_from(conversation_id) % FOLDS])
        if held_out not in self._fits:
            self._fits[held_out] = Fit.of(
                [conversation for conversation in self.conversations if conversation.fold not in held_out],
                self._embeddings,
            )
        return self._fits[held_out]
