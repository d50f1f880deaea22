"""The one rule for what a model may see: details go out as numbered placeholders, and come back in its reply."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

from walkaway.llm.calls import Ask, Reply, Request
from walkaway.text.masking import Masker


def masking(ask: Ask) -> Ask:
    """A request with nothing left to mask passes as it is, and so keeps its cache key."""

    async def ask_masked(request: Request) -> Reply:
        if not request.needs_masking:
            return await ask(request)
        texts = [_decoded(message.get("content") or "") for message in request.messages]
        masker = Masker(texts, {"customer": request.profile}, is_reversible=True)

        def masked(text: str) -> str:
            shown = masker.mask_value(value := _decoded(text))
            return (
                text if shown == value else shown if value is text else json.dumps(shown, ensure_ascii=False)
            )

        messages = tuple(_reworded(message, masked) for message in request.messages)
        profile = request.profile and masker.mask_value(request.profile, "customer")
        reply = await ask(replace(request, messages=messages, profile=profile))
        calls = [
            _with_arguments(call, lambda text: masker.restore(text, is_json=True))
            for call in reply.tool_calls
        ]
        content = reply.content and masker.restore(reply.content, is_json=bool(request.json_schema))
        return replace(reply, content=content, tool_calls=calls)

    return ask_masked


def _decoded(text: str) -> Any:
    """A tool's result or a perceiver's data is masked value by value, so that it stays JSON."""
    if text.startswith(("{", "[")):
        # What is too deep to copy is too deep to walk, and is read as text.
        with suppress(ValueError, RecursionError):
            return deepcopy(json.loads(text))
    return text


def _reworded(message: Mapping[str, Any], reword: Callable[[str], str]) -> dict[str, Any]:
    changed = dict(message)
    if message.get("content"):
        changed["content"] = reword(message["content"])
    if message.get("tool_calls"):
        changed["tool_calls"] = [_with_arguments(call, reword) for call in message["tool_calls"]]
    return changed


def _with_arguments(call: Mapping[str, Any], reword: Callable[[str], str]) -> dict[str, Any]:
    return {**call, "function": {**call["function"], "arguments": reword(call["function"]["arguments"])}}
