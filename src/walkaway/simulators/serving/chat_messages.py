"""A caller's chat messages as the prefix that a simulator answers."""

from collections.abc import Iterable, Mapping
from typing import Any

from walkaway.core.errors import InputError
from walkaway.core.turns import Speaker, Turn

AS_IN_LOGS: dict[str, Speaker] = {"user": "customer", "assistant": "agent"}
TURNED_ROUND: dict[str, Speaker] = {"user": "agent", "assistant": "customer"}
_INSTRUCTING = ("system", "developer")
_UNSPOKEN = ("tool", "function")


def read_chat(messages: Any, speakers: Mapping[str, Speaker]) -> tuple[tuple[Turn, ...], str]:
    """The turns, merged as in an audit, and the system prompt."""
    if not isinstance(messages, list | tuple):
        raise InputError("messages must be a list.")
    turns: list[Turn] = []
    instructions = []
    for number, message in enumerate(messages, 1):
        role = message.get("role") if isinstance(message, Mapping) else None
        if role not in (*speakers, *_INSTRUCTING, *_UNSPOKEN):
            raise InputError(f"Message {number} needs a role: system, user, assistant or tool.")
        text = _text_of(message.get("content"), number)
        if role in _INSTRUCTING:
            instructions.append(text)
        elif text and role in speakers:
            if turns and turns[-1].speaker == speakers[role]:
                text = f"{turns.pop().text}\n{text}"
            turns.append(Turn(speakers[role], text))
    if turns and turns[-1].speaker == "customer":
        agent = next(role for role, speaker in speakers.items() if speaker == "agent")
        raise InputError(f"The last message with text must be the agent's, whose role here is {agent}.")
    return tuple(turns), "\n".join(instructions).strip()


def _text_of(content: Any, number: int) -> str:
    parts: Iterable[Any] = content if isinstance(content, list) else ["" if content is None else content]
    texts = [part.get("text") if isinstance(part, Mapping) else part for part in parts]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"Message {number} may hold only text.")
    # JSON allows half a surrogate pair, which no endpoint takes.
    return "\n".join(map(str, texts)).encode(errors="replace").decode().strip()
