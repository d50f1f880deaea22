"""Tools that a simulated customer may use, in the form of OpenAI's chat API."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Message = Mapping[str, Any]

HOW_TO_USE = (
    "You have tools that act on your own side, such as your device. Call one when the agent asks you to do or check "
    "what it does. Report only what a tool really returned."
)


@dataclass(frozen=True)
class ToolUse:
    specifications: Sequence[Mapping[str, Any]]
    chat: Sequence[Message]  # the conversation with the customer as `assistant`, and their calls and results
    choice: str | Mapping[str, Any] | None = None

    @property
    def is_required(self) -> bool:
        return self.choice not in (None, "auto", "none")

    @property
    def must_stay(self) -> bool:
        """A customer who has called a tool has begun their turn, and gets no second chance to leave in it."""
        return self.is_required or (bool(self.chat) and self.chat[-1]["role"] == "tool")
