"""A dispatcher that answers from the cache alone, and counts the calls that the cache cannot answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from walkaway.llm.cache import call_key
from walkaway.llm.calls import CallFailed, Model, Reply, Request
from walkaway.llm.dispatcher import Batch, Dispatcher
from walkaway.llm.prices import likely_prompt_tokens

_REPLY_TOKENS = {"label": 20, "tactic": 8}


@dataclass
class Count:
    """The requests of one kind."""

    model: Model
    example: Request
    needed: int = 0
    cached: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    most_completion_tokens: int = 0


class CallCounter(Dispatcher):
    """To the step that asks, a call that would be needed is one that failed."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.counts: dict[str, Count] = {}
        self._missed: set[str] = set()
        self._has_cache = bool(self._store.value("select count(*) from calls"))
        self.begin({})

    @property
    def needed(self) -> int:
        return sum(count.needed for count in self.counts.values())

    def begin(self, kinds: dict[str, str], turn_tokens: int = 0, is_guess: bool = False) -> None:
        """`kinds` names the next step's requests by their purpose. Guessed requests are not looked up."""
        self._kinds, self._turn_tokens, self._is_guess = kinds, turn_tokens, is_guess

    async def ask(
        self, batch: Batch, model: Model, request: Request, conversation_ids: Sequence[str], is_fresh: bool
    ) -> Reply:
        kind = self._kinds.get(request.purpose, request.purpose)
        count = self.counts.setdefault(kind, Count(model, request))
        # With nothing cached, there is no need to download weights only to learn their hash.
        key = call_key(model.identity if self._has_cache else model.description, request)
        if self._has_cache and not (is_fresh or self._is_guess) and (reply := await self.look_up(key)):
            count.cached += 1
            return reply
        batch.asked += 1
        # Two simulators may guess alike where their real requests will differ.
        key = f"{kind} {key}" if self._is_guess else key
        if key not in self._missed:
            self._missed.add(key)
            length = _REPLY_TOKENS.get(request.purpose, self._turn_tokens)
            count.needed += 1
            count.prompt_tokens += likely_prompt_tokens(request)
            count.completion_tokens += min(length, request.max_tokens or length)
            count.most_completion_tokens += request.max_tokens or length
        raise CallFailed
