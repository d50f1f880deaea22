"""The embedded perceiver, corrected by what a workspace has taught it."""

import asyncio
import json
import threading
from collections.abc import Iterable, Sequence
from copy import copy

from walkaway.core.digest import digest
from walkaway.core.errors import InputError
from walkaway.core.turns import STAGES
from walkaway.llm.calls import Model, Reply, Request
from walkaway.perceivers.embedded_perceiver import ClassifierModel, EmbeddedPerceiver, Reading, stage_request
from walkaway.perceivers.taught_head import TAUGHT_VERSION, TaughtHead
from walkaway.perceivers.taught_turns import TaughtTurn, read_taught_turns
from walkaway.store.database import Store

FOLDS = 5


class TaughtModel:
    """It is built before the workspace is open, so it gets its turns later. It is fitted on first use."""

    def __init__(self, weights: str | None = None) -> None:
        self._shipped = ClassifierModel(weights)
        self._readings: dict[str, Reading] = {}
        self._lock = threading.Lock()
        self.description = self._shipped.description
        self.concurrency = self._shipped.concurrency

    def teach(self, turns: Iterable[TaughtTurn]) -> None:
        self._turns = sorted(turns, key=lambda turn: turn.turn_id)
        self._digest = digest([(turn.turn_id, turn.prefix, turn.stage) for turn in self._turns])
        self._heads: dict[str, TaughtHead | None] = {}
        self._folds = _assign_folds(self._turns)
        self._without: dict[frozenset[int], TaughtModel] = {frozenset(): self}
        by_people = sum(turn.is_by_people for turn in self._turns)
        counts = {"people": by_people, "a language model": len(self._turns) - by_people}
        labels = " and ".join(f"{count:,} labels by {source}" for source, count in counts.items() if count)
        self.description = f"{self._shipped.description}, taught with {labels or 'no labels'}"

    @property
    def identity(self) -> str:
        return f"taught:{digest(self._shipped.identity, TAUGHT_VERSION, self._digest)}"

    async def complete(self, request: Request) -> Reply:
        if request.purpose != "label":
            return await self._shipped.complete(request)
        text = [message["content"] for message in request.messages if message["role"] == "user"][-1]
        stage = await asyncio.to_thread(lambda: self.stage(self._shipped.read(request), text))
        return Reply(content=json.dumps({"stage": stage}), finish_reason="stop")

    async def close(self) -> None:
        await self._shipped.close()

    def read(self, turn: TaughtTurn) -> Reading:
        """The shipped perceiver's reading."""
        if turn.turn_id not in self._readings:
            self._readings[turn.turn_id] = self._shipped.read(stage_request(turn.prefix, turn.text))
        return self._readings[turn.turn_id]

    def stage(self, reading: Reading, text: str) -> str:
        with self._lock:
            if reading.encoder not in self._heads:
                self._heads[reading.encoder] = self._fit(reading.encoder)
        head = self._heads[reading.encoder]
        return head.stages([reading], [text])[0] if head else STAGES[int(reading.chances.argmax())]

    def without_customer(self, conversation_id: str, customer_key: str | None) -> "TaughtModel":
        """A model that saw no turn of theirs. It is this one, if they taught it nothing."""
        folds = frozenset(
            self._folds[name] for name in (conversation_id, customer_key) if name in self._folds
        )
        if folds not in self._without:
            self._without[folds] = model = copy(self)  # it shares the encoder and the readings
            model.teach(turn for turn in self._turns if self._folds[turn.owner] not in folds)
        return self._without[folds]

    def _fit(self, encoder: str) -> TaughtHead | None:
        turns = [turn for turn in self._turns if self.read(turn).encoder == encoder]
        if not turns:
            return None
        return TaughtHead(
            [self.read(turn) for turn in turns], [turn.text for turn in turns], [turn.stage for turn in turns]
        )


class TaughtPerceiver(EmbeddedPerceiver):
    def __init__(self, weights: str | None = None) -> None:
        super().__init__(weights)
        self.model = TaughtModel(weights)


def load_teaching(store: Store, models: Iterable[Model]) -> None:
    """Give each taught model the workspace's turns. A command keeps them to its end, so its labels agree."""
    for model in models:
        if isinstance(model, TaughtModel):
            if not (turns := read_taught_turns(store)):
                raise InputError(
                    "The settings say taught = true, but this workspace holds nothing that the perceiver was "
                    "taught, or it has all been erased. Run `walkaway perceiver teach`, or remove the setting."
                )
            model.teach(turns)


def _assign_folds(turns: Sequence[TaughtTurn]) -> dict[str, int]:
    """Of each customer and conversation. Customers' keys differ between workspaces, so they set no order."""
    owners = dict.fromkeys(
        turn.owner for turn in sorted(turns, key=lambda turn: digest(turn.conversation_id))
    )
    folds = {owner: number % FOLDS for number, owner in enumerate(owners)}
    return folds | {turn.conversation_id: folds[turn.owner] for turn in turns}
