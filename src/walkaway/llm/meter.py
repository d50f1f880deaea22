"""Every request to an endpoint passes here, retries too: it waits for the rate limits and is charged to the cap."""

import asyncio
from collections.abc import Awaitable, Callable

from walkaway.core.errors import RunError
from walkaway.core.settings.models import ModelSettings
from walkaway.llm.budget import Budget
from walkaway.llm.calls import Reply, Request
from walkaway.llm.faults import Fault
from walkaway.llm.pace import Pace
from walkaway.llm.prices import Prices, likely_prompt_tokens, most_prompt_tokens

Send = Callable[[], Awaitable[Reply]]


class Meter:
    def __init__(self, settings: ModelSettings, name: str, budget: Budget, is_batched: bool) -> None:
        self.settings, self.name = settings, name
        self._prices = Prices.from_settings(settings, is_batched) if budget.caps_cost else None
        self._budget = budget
        self._is_batched = is_batched
        self._requests = Pace(None if is_batched else settings.requests_per_minute)
        self._tokens = Pace(None if is_batched else settings.tokens_per_minute)
        # An endpoint may bill for more than it was sent, such as a prompt of its own. So under a cap on
        # cost the first request goes alone, and the largest excess seen is reserved for every later one.
        self._first_reply: asyncio.Event | None = None
        self._excess = 0.0

    async def send(self, request: Request, is_capped: bool, send: Send) -> Reply:
        """`is_capped` says whether the request, as worded, limits the reply's length."""
        tokens = likely_prompt_tokens(request) + (request.max_tokens or 0)  # as providers count it
        await self._tokens.take(tokens)
        await self._requests.take(1)
        if self._prices is None:
            reply = await self._budget.counted(send)
        else:
            reply = await self._charged(request, is_capped, send, self._prices)
        self._tokens.add(max(0, (reply.prompt_tokens or 0) + (reply.completion_tokens or 0) - tokens))
        return reply

    async def _charged(self, request: Request, is_capped: bool, send: Send, prices: Prices) -> Reply:
        if prices.output and not is_capped:
            raise RunError(
                f"The endpoint for {self.name} takes no cap on a reply's length, so max_cost cannot be "
                "kept. Use max_calls in [budget] instead."
            )
        if self._first_reply is None:
            self._first_reply = asyncio.Event()
        elif not self._is_batched:  # alone, the first would take a round of its own
            await self._first_reply.wait()
        most_in, most_out = most_prompt_tokens(request), request.max_tokens or 0
        bound = prices.of(most_in, most_out)
        cost = most = bound + self._excess
        try:
            await self._budget.reserve(most)
            try:
                reply = await send()
                # A count that is missing, or a zero in its place, is charged at its bound.
                written = reply.completion_tokens or most_out
                cost = prices.of(reply.prompt_tokens or most_in, written, reply)
                self._excess = max(self._excess, cost - bound)
                return reply
            except Fault as fault:
                cost = most if fault.may_be_billed else 0
                raise
            finally:
                self._budget.settle(most, cost)
        finally:
            self._first_reply.set()
