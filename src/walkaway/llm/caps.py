"""Token caps that cut a reply short: ask again with a higher one, and remember the one that worked."""

from dataclasses import replace

from walkaway.llm.calls import Ask, CallFailed, Reply, Request
from walkaway.llm.reasoning import ends_at_the_cap, higher_caps, is_simply_long, visible_turn

RAISED = (
    "Replies were cut short at their token cap, so later calls were sent with a higher one that had worked."
)


class CutShort(CallFailed):
    """Also with the highest cap."""


async def whole_reply(ask: Ask, request: Request, has_own_cap: bool) -> Reply:
    """Raises CutShort for a fragment. The user's own cap may cut a reply that is simply long."""
    cap = request.max_tokens
    for max_tokens in [cap, *higher_caps(cap)] if cap else [None]:
        reply = await ask(replace(request, max_tokens=max_tokens))
        if not _is_cut(reply) or (cap and has_own_cap and _is_simply_long(reply, cap)):
            return reply
    raise CutShort


class RaisedCaps:
    """For one model. A request keeps its own cap in its cache key, whichever cap it is sent with."""

    def __init__(self) -> None:
        self._instead_of: dict[int, int] = {}

    def raised(self, request: Request) -> Request:
        return replace(request, max_tokens=self._instead_of.get(request.max_tokens or 0, request.max_tokens))

    def is_second_try(self, request: Request) -> bool:
        return any(request.max_tokens in higher_caps(cap) for cap in self._instead_of)

    def learn(self, request: Request, reply: Reply) -> None:
        if not (cap := request.max_tokens) or reply.status != "answered":
            return
        if not _is_cut(reply):
            for low, high in self._instead_of.items():
                self._instead_of[low] = max(high, cap) if cap in higher_caps(low) else high
        elif not _is_simply_long(reply, cap):  # which says nothing of the model's other replies
            self._instead_of.setdefault(cap, cap)


def _is_cut(reply: Reply) -> bool:
    if reply.status != "answered" or reply.finish_reason != "length":
        return False
    return bool(reply.tool_calls) or ends_at_the_cap(reply, visible_turn(reply.content))


def _is_simply_long(reply: Reply, cap: int) -> bool:
    return not reply.tool_calls and is_simply_long(reply, visible_turn(reply.content), cap)
