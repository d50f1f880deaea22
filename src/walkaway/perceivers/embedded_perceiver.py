"""The perceiver that needs no key: a sentence encoder and a small head. English only."""

import asyncio
import hashlib
import json
import threading
from collections.abc import Sequence
from functools import cached_property

from walkaway.core.turns import Label, Turn
from walkaway.llm.calls import Ask, CallFailed, Model, Reply, Request
from walkaway.perceivers.encoder import Encoder
from walkaway.perceivers.head import HEAD_VERSION, Head, examples_digest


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

    def _answer(self, request: Request) -> dict[str, str]:
        turns = {message["role"]: message["content"] for message in request.messages}
        with self._lock:
            if self._head is None:
                self._head = Head(self._encoder.embed)
            if "user" in turns:
                return {"stage": self._head.stage(turns["assistant"], turns["user"])}
            return {"tactic": self._head.tactic(turns["assistant"])}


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
        messages = (_last_agent_message(prefix), {"role": "user", "content": text})
        stage = await _ask_for("stage", Request(messages, purpose="label"), ask)
        return Label(stage=stage) if stage else Label(lost_reason="call_failed")

    async def tactic(self, prefix: Sequence[Turn], ask: Ask) -> str | None:
        message = _last_agent_message(prefix)
        if not message["content"].strip():
            return None
        return await _ask_for("tactic", Request((message,), purpose="tactic"), ask)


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
