"""A small domain for `walkaway simulator converse --tasks`: the agent can change a line, and the customer a phone."""

from typing import Any, Literal

State = dict[str, Any]


def look_up_line(state: State, number: str) -> dict[str, Any]:
    """Show a line's plan, and whether roaming is allowed on it."""
    return state["lines"][number]


def set_plan(state: State, number: str, plan: Literal["small", "large"]) -> str:
    """Move a line to another plan."""
    state["lines"][number]["plan"] = plan
    return "The plan is changed."


def allow_roaming(state: State, number: str) -> str:
    """Let a line use data abroad."""
    state["lines"][number]["roaming"] = True
    return "Roaming is allowed."


def check_phone(state: State) -> dict[str, Any]:
    """Show the settings of your phone."""
    return state["phone"]


def switch(state: State, setting: Literal["airplane_mode", "data_roaming"], on: bool) -> str:
    """Turn a setting of your phone on or off."""
    state["phone"][setting] = on
    return f"{setting} is now {'on' if on else 'off'}."


def rule_agent(messages: list[dict[str, Any]], profile: dict[str, Any]) -> str | dict[str, Any]:
    """An agent of a few rules, which shows how a function calls a tool."""
    last = messages[-1]
    if last["role"] == "tool":
        asks = " Please turn on data roaming on your phone too." * ("Roaming" in last["content"])
        return last["content"] + asks
    said = last["content"].lower()
    if "abroad" in said:
        return {"tool": "allow_roaming", "arguments": {"number": "5501"}}
    if "large" in said:
        return {"tool": "set_plan", "arguments": {"number": "5501", "plan": "large"}}
    if "signal" in said:
        return "Please turn off airplane mode."
    return "Is there anything else that I can do?"
