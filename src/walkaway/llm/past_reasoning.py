"""A model's reasoning in a conversation with tools, for an endpoint that wants it back, as DeepSeek's does."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from walkaway.core.digest import digest
from walkaway.llm.calls import Reply, Request

_MOST_REPLIES = 20_000


class PastReasoning:
    """It is kept apart from the conversation, so that it enters no cache key and reaches no other model."""

    def __init__(self) -> None:
        self._by_conversation: dict[str, str] = {}

    def keep(self, request: Request, reply: Reply) -> None:
        if request.tools and reply.reasoning:
            said = {"role": "assistant", "content": reply.content, "tool_calls": reply.tool_calls}
            self._by_conversation[_key([*request.messages, said])] = reply.reasoning
            if len(self._by_conversation) > _MOST_REPLIES:
                del self._by_conversation[next(iter(self._by_conversation))]

    def put_back(self, request: Request) -> Request:
        """It is empty for a turn that the model did not write in this run."""
        messages = [dict(message) for message in request.messages]
        for end, message in enumerate(messages, 1):
            if request.tools and message["role"] == "assistant":
                message["reasoning_content"] = self._by_conversation.get(_key(messages[:end]), "")
        return replace(request, messages=tuple(messages))


def _key(messages: Sequence[Mapping[str, Any]]) -> str:
    """A simulator's system prompt changes from turn to turn, and words beside a tool call are dropped."""
    return digest(
        [
            [call["id"] for call in message.get("tool_calls") or ()] or (message["content"] or "").strip()
            for message in messages
            if message["role"] != "system"
        ]
    )
