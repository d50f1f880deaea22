"""The perceiver that needs no key: a sentence encoder, and a small head for each language."""

import asyncio
import json
import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from filelock import FileLock

from walkaway.core.digest import digest
from walkaway.core.errors import InputError
from walkaway.core.turns import STAGES, Label, Turn
from walkaway.llm.calls import Ask, CallFailed, Model, Reply, Request
from walkaway.perceivers.bundled_examples import examples_digest
from walkaway.perceivers.head import HEAD_VERSION, OTHER_LANGUAGES, RECIPES, Head
from walkaway.perceivers.sentence_regression import Vector
from walkaway.store.weights import written_whole
from walkaway.text.encoder import MULTILINGUAL_ENCODER, MULTILINGUAL_LANGUAGES, Encoder
from walkaway.text.language import UNDETERMINED, detect_language

_TURNS_FOR_LANGUAGE = 8
_CHARACTERS_FOR_LANGUAGE = 250  # of each turn


@dataclass(frozen=True)
class Reading:
    chances: Vector  # in the order of STAGES
    embedding: Vector  # of the customer's turn
    encoder: str  # its name; only embeddings from one encoder can be compared


class ClassifierModel:
    """Answers an agent's and a customer's turn with a stage, and an agent's turn alone with a tactic."""

    def __init__(self, weights: str | None = None) -> None:
        self._english = Encoder(weights)
        self._multilingual = self._english if weights else Encoder(MULTILINGUAL_ENCODER)
        self._heads: dict[str, Head] = {}
        self._lock = threading.Lock()
        self.description = f"embedded classifier on {self._english.name}"
        if not weights:
            self.description += f" (other languages: {MULTILINGUAL_ENCODER})"
        self.concurrency = min(4, os.cpu_count() or 1)

    @cached_property
    def identity(self) -> str:
        # The multilingual encoder enters by name, so that English logs never download it.
        other = None if self._multilingual is self._english else MULTILINGUAL_ENCODER
        return f"classifier:{digest(self._english.digest, other, examples_digest(), HEAD_VERSION)}"

    async def complete(self, request: Request) -> Reply:
        answer = await asyncio.to_thread(self._answer, request)
        return Reply(content=json.dumps(answer), finish_reason="stop")

    async def close(self) -> None:
        """Nothing is open: the heads live in memory, and are kept for later steps."""

    def read(self, request: Request) -> Reading:
        """`request` comes from `stage_request`."""
        language, agent_turn, turn = (message["content"] for message in request.messages)
        head = self._head(language)
        return Reading(head.chances(agent_turn, turn), head.embedding(turn), self._encoder(language).name)

    def _answer(self, request: Request) -> dict[str, str]:
        if request.purpose == "label":
            return {"stage": STAGES[int(self.read(request).chances.argmax())]}
        language, agent_turn = (message["content"] for message in request.messages)
        return {"tactic": self._head(language).tactic(agent_turn)}

    def _encoder(self, language: str) -> Encoder:
        return self._english if language == "en" else self._multilingual

    def _head(self, language: str) -> Head:
        with self._lock:
            if language not in self._heads:
                self._heads[language] = _fitted_head(language, self._encoder(language))
            return self._heads[language]


def _fitted_head(language: str, encoder: Encoder) -> Head:
    """Fitting takes a minute or so, and is kept beside the encoder for later runs."""
    head = Head(RECIPES[language], encoder.embed)
    file = encoder.folder / f"head-{language}-{digest(examples_digest(), HEAD_VERSION)[:16]}.npz"
    with FileLock(file.with_suffix(".lock")):
        if not file.exists():
            if language != "en" and not encoder.is_multilingual():
                raise InputError(
                    f"These chats are not in English, and the encoder {encoder.name} is not multilingual. "
                    "Remove weights from the perceiver's settings, or name a multilingual encoder."
                )
            head.fit()
            with written_whole(file) as draft:
                head.save(draft)
    head.load(file)
    return head


class EmbeddedPerceiver:
    """Labels stage and tactic from the last exchange alone. Emotion and blocker stay unlabelled."""

    def __init__(self, weights: str | None = None) -> None:
        self.model: Model = ClassifierModel(weights)
        self.languages: frozenset[str] | None = MULTILINGUAL_LANGUAGES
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
        return await _ask_for("tactic", Request((_language_message(prefix), message), purpose="tactic"), ask)


def stage_request(prefix: Sequence[Turn], text: str) -> Request:
    language = _language_message([*prefix, Turn("customer", text)])
    return Request(
        (language, _last_agent_message(prefix), {"role": "user", "content": text}), purpose="label"
    )


def _language_message(turns: Sequence[Turn]) -> dict[str, str]:
    """Names the head. A reply alone is often too short to show its language."""
    recent = turns[-_TURNS_FOR_LANGUAGE:]
    language = detect_language("\n".join(turn.text[:_CHARACTERS_FOR_LANGUAGE] for turn in recent))
    language = "en" if language == UNDETERMINED else language
    return {"role": "system", "content": language if language in RECIPES else OTHER_LANGUAGES}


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
