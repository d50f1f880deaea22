"""OpenAI's chat completions, answered by a simulated customer."""

import json
import secrets
import time
from collections.abc import Iterator
from typing import Any

from walkaway.core.errors import InputError
from walkaway.simulators.serving.chat_messages import TURNED_ROUND, read_chat
from walkaway.simulators.serving.customer import Customer

MOST_MESSAGES = 1000


async def complete(customer: Customer, body: Any, stop_token: str) -> dict[str, Any]:
    """The simulator is the `assistant`, as the model behind any harness's simulated user is."""
    _check(body)
    prefix, goal = read_chat(body.get("messages"), TURNED_ROUND)
    extra = body.get("walkaway") or {}
    answer = await customer.answer(
        prefix, extra.get("profile"), goal or None, body.get("seed"), extra.get("intent")
    )
    # A real customer's words must not end the conversation by chance.
    words = (answer.text or "").replace(stop_token, "")
    content = f"{words} {stop_token}".strip() if answer.ending else words
    return {
        "id": f"chatcmpl-{secrets.token_hex(12)}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": customer.file.name,
        "choices": [
            {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": "stop"}
        ],
        "walkaway": {"ending": answer.ending, "stage": answer.stage, "intent": answer.intent},
    }


def as_events(completion: dict[str, Any]) -> Iterator[str]:
    """For a client that asked to stream: the whole turn in one chunk."""
    for delta, finish_reason in ((completion["choices"][0]["message"], None), ({}, "stop")):
        choices: list[dict[str, Any]] = [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
        yield f"data: {json.dumps({**completion, 'object': 'chat.completion.chunk', 'choices': choices})}\n\n"
    yield "data: [DONE]\n\n"


def _check(body: Any) -> None:
    """What would be ignored without harm, such as a temperature, passes."""
    if not isinstance(body, dict):
        raise InputError("The body must be a JSON object.")
    if isinstance(body.get("messages"), list) and len(body["messages"]) > MOST_MESSAGES:
        raise InputError(f"A request may hold at most {MOST_MESSAGES:,} messages.")
    if body.get("n") not in (None, 1):
        raise InputError("n must be 1.")
    if body.get("response_format") not in (None, {"type": "text"}):
        raise InputError("A customer writes plain text, so response_format is not supported.")
    if body.get("seed") is not None and type(body["seed"]) is not int:
        raise InputError("seed must be a whole number.")
    extra = body.get("walkaway") or {}
    if not isinstance(extra, dict) or extra.keys() - {"profile", "intent"}:
        raise InputError("The walkaway field takes profile and intent.")
    if not isinstance(extra.get("profile") or {}, dict):
        raise InputError("walkaway.profile must be an object.")
