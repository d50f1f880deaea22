"""Word a request in the way that an endpoint takes it."""

import re
from collections.abc import Mapping, Set
from enum import Enum
from typing import Any

from walkaway.llm.calls import Request
from walkaway.llm.faults import FORMAT_WORDS, Fault


class Adaptation(Enum):
    """A change to requests. Its value is the note on every reply that it bore on."""

    NO_SCHEMA = "The endpoint refused a JSON schema, so only JSON of any shape was asked for."
    NO_FORMAT = "The endpoint refused both JSON modes, so only the prompt asked for JSON."
    NO_TEMPERATURE = "The endpoint refused the temperature, so it sampled at its own default."
    NO_SEED = "The endpoint refused the seed, so a fresh call may give another reply."
    RENAMED_CAP = "The endpoint refused max_tokens, so max_completion_tokens was sent."
    NO_CAP = "The endpoint refused both max_tokens and max_completion_tokens, so replies had no cap."
    NO_STORE = "The endpoint refused store = false, so its own policy decides whether it keeps the calls."
    NO_REASONING = (
        "The endpoint takes tools only with reasoning off, so calls with tools were made without it."
    )
    REASONING_BACK = "The endpoint wanted its earlier reasoning back in calls with tools, and was sent it."


_WITHOUT = {
    "temperature": Adaptation.NO_TEMPERATURE,
    "seed": Adaptation.NO_SEED,
    "max_tokens": Adaptation.RENAMED_CAP,
    "max_completion_tokens": Adaptation.NO_CAP,
    "store": Adaptation.NO_STORE,
}
_NO_TOOLS_WITH_REASONING = re.compile(r"tools with reasoning_effort are not supported", re.I)
_CAP_OUT_OF_RANGE = re.compile(r"too (large|small|high|low)|at (most|least)|(less|greater) than|range")


def word(
    request: Request, model: str, adaptations: Set[Adaptation], more: Mapping[str, Any] | None = None
) -> tuple[dict[str, Any], list[str]]:
    """The request's JSON body, and a note for each adaptation that changed it."""
    body: dict[str, Any] = {"model": model, "messages": [dict(message) for message in request.messages]}
    for message in body["messages"]:
        if message.get("tool_calls"):
            message["content"] = message["content"] or None  # some servers refuse an empty text
    if request.tools:
        body["tools"] = list(request.tools)
        if request.tool_choice:
            body["tool_choice"] = request.tool_choice
    applied = [Adaptation.NO_STORE] if Adaptation.NO_STORE in adaptations else []
    if not applied:
        body["store"] = False
    for name, value in (("temperature", request.temperature), ("seed", request.seed)):
        if value is not None and _WITHOUT[name] in adaptations:
            applied.append(_WITHOUT[name])
        elif value is not None:
            body[name] = value
    if request.max_tokens is not None:
        if Adaptation.NO_CAP in adaptations:
            applied.append(Adaptation.NO_CAP)
        elif Adaptation.RENAMED_CAP in adaptations:
            applied.append(Adaptation.RENAMED_CAP)
            body["max_completion_tokens"] = request.max_tokens
        else:
            body["max_tokens"] = request.max_tokens
    if request.json_schema is not None:
        if Adaptation.NO_FORMAT in adaptations:
            applied.append(Adaptation.NO_FORMAT)
        elif Adaptation.NO_SCHEMA in adaptations:
            applied.append(Adaptation.NO_SCHEMA)
            body["response_format"] = {"type": "json_object"}
        else:
            # OpenAI refuses strict mode for a schema that allows further properties.
            is_closed = request.json_schema.get("additionalProperties") is False
            schema = {"name": "reply", "schema": dict(request.json_schema), "strict": is_closed}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
    body |= more or {}
    if request.tools and Adaptation.REASONING_BACK in adaptations:
        applied.append(Adaptation.REASONING_BACK)
    if request.tools and Adaptation.NO_REASONING in adaptations:
        applied.append(Adaptation.NO_REASONING)
        body["reasoning_effort"] = "none"
    return body, [adaptation.value for adaptation in applied]


def remedy(body: dict[str, Any], rejection: Fault, is_store_taken: bool) -> Adaptation | None:
    """The next adaptation worth trying after this body was rejected."""
    if "tools" in body and "reasoning_content" in rejection.said:
        return Adaptation.REASONING_BACK
    if "tools" in body and _NO_TOOLS_WITH_REASONING.search(rejection.said):
        return Adaptation.NO_REASONING
    said = (rejection.param if rejection.param in body else rejection.said).lower()
    if not ("response_format" in body and FORMAT_WORDS.search(said)):
        for name, adaptation in _WITHOUT.items():
            if name in body and re.search(rf"(?<![a-z]){name}(?![a-z])", said):
                # One cap that is too high is no reason to take the cap off every call.
                is_about_size = name.startswith("max_") and _CAP_OUT_OF_RANGE.search(rejection.said.lower())
                return None if is_about_size else adaptation
    if "response_format" in body:
        # Many servers do not say what they dislike, and the format is the likeliest cause.
        is_schema = body["response_format"]["type"] == "json_schema"
        return Adaptation.NO_SCHEMA if is_schema else Adaptation.NO_FORMAT
    is_unexplained = not rejection.param and not any(name in said for name in body)
    return Adaptation.NO_STORE if "store" in body and is_unexplained and not is_store_taken else None
