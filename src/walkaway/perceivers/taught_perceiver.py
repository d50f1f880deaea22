"""The embedded perceiver, corrected by what a workspace has taught it."""

import asyncio
import json
import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace

from walkaway.core.digest import digest
from walkaway.core.errors import InputError
from walkaway.core.turns import STAGES
from walkaway.llm.calls import Ask, Model, Reply, Request
from walkaway.perceivers.embedded_perceiver import ClassifierModel, EmbeddedPerceiver, Reading, stage_request
from walkaway.perceivers.taught_head import TAUGHT_VERSION, TaughtHead
from walkaway.perceivers.taught_turns import TaughtTurn, read_taught_turns
from walkaway.store.database import Store
from walkaway.text.folds import deal_folds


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
        self._folds = _assign_folds(self._turns)
        self._digest = digest(
            [(turn.turn_id, turn.prefix, turn.stage, self._folds[turn.owner]) for turn in self._turns]
        )
        self._heads: dict[tuple[str, int | None], TaughtHead | None] = {}
        by_people = sum(turn.is_by_people for turn in self._turns)
        counts = {"people": by_people, "a language model": len(self._turns) - by_people}
        labels = " and ".join(f"{count:,} labels by {source}" for source, count in counts.items() if count)
        self.description = f"{self._shipped.description}, taught with {labels or 'no labels'}"

    @property
    def identity(self) -> str:
        return f"taught:{digest(self._shipped.identity, TAUGHT_VERSION, self._digest)}"

    async def complete(self, request: Request) -> Reply:
        """A request's `seed` is the fold to leave out, which so enters the cache key."""
        if request.purpose != "label":
            return await self._shipped.complete(request)
        text = [message["content"] for message in request.messages if message["role"] == "user"][-1]
        stage = await asyncio.to_thread(lambda: self.stage(self._shipped.read(request), text, request.seed))
        return Reply(content=json.dumps({"stage": stage}), finish_reason="stop")

    async def close(self) -> None:
        await self._shipped.close()

    def read(self, turn: TaughtTurn) -> Reading:
        """The shipped perceiver's reading."""
        if turn.turn_id not in self._readings:
            self._readings[turn.turn_id] = self._shipped.read(stage_request(turn.prefix, turn.text))
        return self._readings[turn.turn_id]

    def fold_of(self, conversation_id: str, customer_key: str | None) -> int | None:
        """None if this customer taught it nothing."""
        return self._folds.get(conversation_id, self._folds.get(customer_key or conversation_id))

    def stage(self, reading: Reading, text: str, without_fold: int | None = None) -> str:
        key = (reading.encoder, without_fold)
        with self._lock:
            if key not in self._heads:
                self._heads[key] = self._fit(*key)
        head = self._heads[key]
        return head.stages([reading], [text])[0] if head else STAGES[int(reading.chances.argmax())]

    def _fit(self, encoder: str, without_fold: int | None) -> TaughtHead | None:
        turns = [
            turn
            for turn in self._turns
            if self._folds[turn.conversation_id] != without_fold and self.read(turn).encoder == encoder
        ]
        if not turns:
            return None
        return TaughtHead(
            [self.read(turn) for turn in turns], [turn.text for turn in turns], [turn.stage for turn in turns]
        )


class TaughtPerceiver(EmbeddedPerceiver):
    def __init__(self, weights: str | None = None) -> None:
        super().__init__(weights)
        self.model = TaughtModel(weights)


def cross_fitted(ask: Ask, model: Model, conversation_id: str, customer_key: str | None) -> Ask:
    """Have a taught model read a customer's turns with a fit that saw none of them.

    One that did would repeat their labels, and so read their real turns better than the simulated ones.
    """
    fold = model.fold_of(conversation_id, customer_key) if isinstance(model, TaughtModel) else None
    return ask if fold is None else lambda request: ask(replace(request, seed=fold))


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
    """Of each customer and conversation."""
    folds = deal_folds(turn.owner for turn in sorted(turns, key=lambda turn: digest(turn.conversation_id)))
    return folds | {turn.conversation_id: folds[turn.owner] for turn in turns}
