"""Send the calls that begin alike one after another, so that the provider's prompt cache holds that beginning."""

import asyncio
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any
from weakref import WeakValueDictionary

from walkaway.llm.calls import Request
from walkaway.llm.prices import likely_prompt_tokens
from walkaway.llm.usage import Usage

_LEAST_CACHED = 1024  # tokens; the large providers cache no shorter prompt


class PrefixOrder:
    """A conversation's probes are asked shortest first, and each prompt begins with the one before."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[tuple[str, str, str], asyncio.Lock] = WeakValueDictionary()

    def turn_of(
        self, usage: Usage, request: Request, about: Sequence[str]
    ) -> AbstractAsyncContextManager[Any]:
        # Waiting is worth it only where a cache can be hit. A server of one's own may cache short prompts too.
        if not about or not (usage.made.cached_tokens or likely_prompt_tokens(request) >= _LEAST_CACHED):
            return nullcontext()
        return self._locks.setdefault(
            (usage.identity, about[0], request.messages[0]["content"]), asyncio.Lock()
        )
