"""What live and batched calls share: each is worded, metered, and reworded until the endpoint takes it."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from walkaway.llm.calls import Reply, Request
from walkaway.llm.dialect import Adaptation, remedy, word
from walkaway.llm.faults import Fault
from walkaway.llm.meter import Meter

Post = Callable[[dict[str, Any], list[str]], Awaitable[Reply]]  # takes the body and its notes


class Connection(ABC):
    """An endpoint in use: all that belongs to one event loop, and what has been learnt of the server."""

    def __init__(self, meter: Meter) -> None:
        self._meter, self._settings, self._name = meter, meter.settings, meter.name
        self._adaptations: frozenset[Adaptation] = frozenset()

    @abstractmethod
    def _sends_again(self, fault: Fault, failures: int) -> bool:
        """Whether the same request should go again at once."""

    async def _negotiate(self, request: Request, post: Post) -> Reply:
        """Ask, rewording for as long as the endpoint rejects something that can be done without."""
        adaptations, failures = self._adaptations, 0
        while True:
            body, notes = word(request, str(self._settings.model), adaptations, self._settings.body_fields)
            is_capped = "max_tokens" in body or "max_completion_tokens" in body
            try:
                reply = await self._meter.send(request, is_capped, partial(post, body, notes))
            except Fault as fault:
                if last_word := fault.as_reply(notes):
                    return last_word
                if fault.kind == "rejected" and (adaptation := remedy(body, fault)):
                    adaptations |= self._adaptations | {adaptation}
                elif not self._sends_again(fault, failures := failures + 1):
                    raise
            else:
                # Only what led to an answer is kept, so one bad request cannot change all the others.
                if reply.model or reply.content or reply.tool_calls:
                    self._adaptations |= adaptations
                return reply
