"""A caller's chat messages as the prefix that a simulator answers."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from walkaway.core.errors import InputError
from walkaway.core.turns import Speaker, Turn
from walkaway.llm.completions import read_tool_call
from walkaway.simulators.tools import Message

AS_IN_LOGS: dict[str, Speaker] = {"user": "customer", "assistant": "agent"}
TURNED_ROUND: dict[str, Speaker] = {"user": "agent", "assistant": "customer"}
_INSTRUCTING = ("system", "developer")
_UNSPOKEN = ("tool", "function")
_NO_WORDS = "..."  # stands for an agent that only used its tools


@dataclass(frozen=True)
class Chat:
    turns: tuple[Turn, ...]  # merged as in an audit
    system: str
    customers_view: tuple[
        Message, ...
    ] = ()  # turned round, with the customer's own tool calls and their results


def read_chat(messages: Any, speakers: Mapping[str, Speaker], has_tools: bool = False) -> Chat:
    """Unless the customer `has_tools`, a tool call is the agent's: harnesses leave its role as it was."""
    if not isinstance(messages, list | tuple):
        raise InputError("messages must be a list.")
    turns: list[Turn] = []
    view: list[dict[str, Any]] = []
    instructions, own_calls, has_agent_acted = [], set[str](), False
    for number, message in enumerate(messages, 1):
        role = message.get("role") if isinstance(message, Mapping) else None
        if role not in (*speakers, *_INSTRUCTING, *_UNSPOKEN):
            raise InputError(f"Message {number} needs a role: system, user, assistant or tool.")
        text, speaker = _text_of(message.get("content"), number), speakers.get(role)
        if role in _INSTRUCTING:
            instructions.append(text)
        elif role in _UNSPOKEN:
            view += _own_result(message, text, own_calls)
        elif message.get("tool_calls") and speaker == "customer" and has_tools:
            view.append({"role": "assistant", "content": text, "tool_calls": _calls_of(message, number)})
            own_calls = {call["id"] for call in view[-1]["tool_calls"]}
        else:
            speaker = "agent" if message.get("tool_calls") else speakers[role]
            has_agent_acted = speaker == "agent" and (has_agent_acted or bool(message.get("tool_calls")))
            if text:
                _add(turns, view, Turn(speaker, text))
    if turns and turns[-1].speaker == "customer":
        if not has_agent_acted:
            agent = next(role for role, speaker in speakers.items() if speaker == "agent")
            raise InputError(f"The last message with text must be the agent's, whose role here is {agent}.")
        _add(turns, view, Turn("agent", _NO_WORDS))
    return Chat(tuple(turns), "\n".join(instructions).strip(), tuple(view))


def _add(turns: list[Turn], view: list[dict[str, Any]], turn: Turn) -> None:
    role = "user" if turn.speaker == "agent" else "assistant"
    before = (
        [view.pop()["content"]]
        if view and view[-1].keys() == {"role", "content"} and view[-1]["role"] == role
        else []
    )
    view.append({"role": role, "content": "\n".join([*before, turn.text])})
    before = [turns.pop().text] if turns and turns[-1].speaker == turn.speaker else []
    turns.append(Turn(turn.speaker, "\n".join([*before, turn.text])))


def _own_result(message: Mapping[str, Any], text: str, own_calls: Collection[str]) -> list[dict[str, Any]]:
    call_id = str(message.get("tool_call_id"))
    return [{"role": "tool", "content": text, "tool_call_id": call_id}] if call_id in own_calls else []


def _calls_of(message: Mapping[str, Any], number: int) -> list[dict[str, Any]]:
    try:
        calls = [read_tool_call(call, place) for place, call in enumerate(message["tool_calls"])]
    except (LookupError, TypeError, AttributeError):
        raise InputError(f"Each tool call in message {number} needs a function with a name.") from None
    # tau2-bench repeats the name beside the function, which strict servers refuse.
    return [{key: value for key, value in call.items() if key != "name"} for call in calls]


def _text_of(content: Any, number: int) -> str:
    parts: Iterable[Any] = content if isinstance(content, list) else ["" if content is None else content]
    texts = [part.get("text") if isinstance(part, Mapping) else part for part in parts]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"Message {number} may hold only text.")
    # JSON allows half a surrogate pair, which no endpoint takes.
    return "\n".join(map(str, texts)).encode(errors="replace").decode().strip()
