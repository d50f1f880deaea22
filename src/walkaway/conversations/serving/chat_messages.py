"""A caller's chat messages as the prefix that a simulator answers."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from walkaway.core.errors import InputError
from walkaway.core.messages import INSTRUCTING, SIDES, UNSPOKEN, merged, read_message
from walkaway.core.turns import Speaker, Turn
from walkaway.llm.completions import read_tool_call
from walkaway.simulators.tools import Message

AS_IN_LOGS = SIDES
TURNED_ROUND: dict[str, Speaker] = {
    role: "agent" if speaker == "customer" else "customer" for role, speaker in SIDES.items()
}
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
    for number, given in enumerate(messages, 1):
        message = read_message(given if isinstance(given, Mapping) else {}, speakers)
        if message.role not in (*speakers, *UNSPOKEN):
            raise InputError(f"Message {number} needs a role: system, user, assistant or tool.")
        if not message.is_all_read:
            raise InputError(f"Message {number} may hold only text.")
        text, speaker = message.text, speakers.get(message.role)
        if message.role in INSTRUCTING:
            instructions.append(text)
        elif speaker is None:
            view += _own_result(given, text, own_calls)
        elif given.get("tool_calls") and speaker == "customer" and has_tools:
            view.append({"role": "assistant", "content": text, "tool_calls": _calls_of(given, number)})
            own_calls = {call["id"] for call in view[-1]["tool_calls"]}
        elif message.speaker or message.calls_tools:
            speaker = "agent" if message.calls_tools and not has_tools else speaker
            has_agent_acted = speaker == "agent" and (has_agent_acted or message.calls_tools)
            if text:
                _add(turns, view, Turn(speaker, text))
    if turns and turns[-1].speaker == "customer":
        if not has_agent_acted:
            agent = next(role for role, speaker in speakers.items() if speaker == "agent")
            raise InputError(f"The last message with text must be the agent's, whose role here is {agent}.")
        _add(turns, view, Turn("agent", _NO_WORDS))
    return Chat(merged(turns), "\n".join(instructions).strip(), tuple(view))


def _add(turns: list[Turn], view: list[dict[str, Any]], turn: Turn) -> None:
    role = "user" if turn.speaker == "agent" else "assistant"
    before = (
        [view.pop()["content"]]
        if view and view[-1].keys() == {"role", "content"} and view[-1]["role"] == role
        else []
    )
    view.append({"role": role, "content": "\n".join([*before, turn.text])})
    turns.append(turn)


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
