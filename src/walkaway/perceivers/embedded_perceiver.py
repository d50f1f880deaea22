"""The perceiver that needs no key: a sentence encoder and a small head. English only."""

import asyncio
import hashlib
import json
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from walkaway.core.turns import STAGES, Label, Turn
from walkaway.llm.calls import Ask, CallFailed, Model, Reply, Request
from walkaway.perceivers.encoder import Encoder
from walkaway.perceivers.head import HEAD_VERSION, Head, Vector, examples_digest


@dataclass(frozen=True)
class Reading:
    chances: Vector  # in the order of STAGES
    embedding: Vector  # of the customer's turn
    encoder: str  # its name; only embeddings from one encoder can be compared


class ClassifierModel:
    """Answers an agent's and a customer's turn with a stage, and an agent's turn alone with a tactic."""

    def __init__(self, weights: str | None = None) -> None:
        self._encoder = Encoder(weights)
        self._head: Head | None = None
        self._lock = threading.Lock()
        self.description = f"embedded classifier on {self._encoder.name}"
        self.concurrency = 1

    @cached_property
    def identity(self) -> str:
        parts = f"{self._encoder.digest} {examples_digest()} {HEAD_VERSION}"
        return f"classifier:{hashlib.sha256(parts.encode()).hexdigest()}"

    async def complete(self, request: Request) -> Reply:
        answer = await asyncio.to_thread(self._answer, request)
        return Reply(content=json.dumps(answer), finish_reason="stop")

    async def close(self) -> None:
        """Nothing is open: the head lives in memory, and is kept so that a later step need not refit it."""

    def read(self, request: Request) -> Reading:
        """`request` comes from `stage_request`."""
        turns = {message["role"]: message["content"] for message in request.messages}
        with self._lock:
            self._head = self._head or Head(self._encoder.embed)
            chances = self._head.chances(turns["assistant"], turns["user"])
            return Reading(chances, self._encoder.embed(turns["user"]), self._encoder.name)

    def _answer(self, request: Request) -> dict[str, str]:
        if request.purpose == "label":
            return {"stage": STAGES[int(self.read(request).chances.argmax())]}
        with self._lock:
            self._head = self._head or Head(self._encoder.embed)
            return {"tactic": self._head.tactic(request.messages[-1]["content"])}


class EmbeddedPerceiver:
    """Labels stage and tactic from the last exchange alone. Emotion and blocker stay unlabelled."""

    def __init__(self, weights: str | None = None) -> None:
        self.model: Model = ClassifierModel(weights)
        self.languages: frozenset[str] | None = frozenset({"en"})
        self.is_stand_in = True
        self.prompts: dict[str, str] = {}

    async def label(self, prefix: Sequence[Turn], text: str, ask: Ask, later: Sequence[Turn] = ()) -> Label:
        if not text.strip():
            return Label(lost_reason="empty")
        stage = await _ask_for("stage", stage_request(prefix, text), ask)
        return Label(stage=stage) if stage else Label(lost_reason="call_failed")

    async def tactic(self, prefix: Sequence[Turn], ask: Ask) -> str | None:
        message = _last_agent_message(prefix)
        if not message["content"].strip():
            return None
        return await _ask_for("tactic", Request((message,), purpose="tactic"), ask)


def stage_request(prefix: Sequence[Turn], text: str) -> Request:
    return Request((_last_agent_message(prefix), {"role": "user", "content": text}), purpose="label")


def _last_agent_message(prefix: Sequence[Turn]) -> dict[str, str]:
    text = next((turn.text for turn in reversed(prefix) if turn.speaker == "agent"), "")
    return {"role": "assistant", "content": text}


async def _ask_for(field: str, request: Request, ask: Ask) -> str | None:
    try:
        reply = await ask(request)
    except CallFailed:
        return None
    answer: dict[str, str] = json.loads(reply.content or "{}")
    return answer.get(field)
