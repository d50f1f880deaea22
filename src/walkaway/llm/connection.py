"""What live and batched calls share: each is worded, metered, and reworded until the endpoint takes it."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any

from walkaway.llm.calls import Reply, Request
from walkaway.llm.caps import RAISED, RaisedCaps
from walkaway.llm.dialect import Adaptation, remedy, word
from walkaway.llm.faults import Fault
from walkaway.llm.meter import Meter
from walkaway.llm.past_reasoning import PastReasoning

Post = Callable[[dict[str, Any], list[str]], Awaitable[Reply]]  # takes the body and its notes


class Connection(ABC):
    """An endpoint in use: all that belongs to one event loop, and what has been learnt of the server."""

    def __init__(self, meter: Meter) -> None:
        self._meter, self._settings, self._name = meter, meter.settings, meter.name
        self._adaptations: frozenset[Adaptation] = frozenset()
        self._caps = RaisedCaps()
        self._reasoning = PastReasoning()
        self._takes_store = False

    @abstractmethod
    def _sends_again(self, fault: Fault, failures: int) -> bool:
        """Whether the same request should go again at once."""

    async def _negotiate(self, request: Request, post: Post) -> Reply:
        """Ask, with all that has been learnt of the endpoint."""
        sent = self._caps.raised(request)
        reply = await self._until_taken(sent, post)
        if sent.max_tokens != request.max_tokens:
            if reply.status == "too_long":  # the higher cap may have left the prompt no room
                return await self._until_taken(request, post)
            reply = replace(reply, notes=[*reply.notes, RAISED])
        self._caps.learn(sent, reply)
        self._reasoning.keep(request, reply)
        return reply

    async def _until_taken(self, request: Request, post: Post) -> Reply:
        """Ask, rewording for as long as the endpoint rejects something that can be done without."""
        adaptations, failures = self._adaptations, 0
        while True:
            shown = self._reasoning.put_back(request) if Adaptation.REASONING_BACK in adaptations else request
            body, notes = word(shown, str(self._settings.model), adaptations, self._settings.body_fields)
            is_capped = "max_tokens" in body or "max_completion_tokens" in body
            try:
                reply = await self._meter.send(request, is_capped, partial(post, body, notes))
            except Fault as fault:
                if last_word := fault.as_reply(notes):
                    return last_word
                adaptation = remedy(body, fault, self._takes_store) if fault.kind == "rejected" else None
                if adaptation and adaptation not in adaptations:
                    adaptations |= self._adaptations | {adaptation}
                elif not self._sends_again(fault, failures := failures + 1):
                    raise
            else:
                # Only what led to an answer is kept, so one bad request cannot change all the others.
                if reply.model or reply.content or reply.tool_calls:
                    self._adaptations |= adaptations
                    self._takes_store |= "store" in body
                return reply
