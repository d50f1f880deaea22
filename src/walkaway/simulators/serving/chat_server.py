"""A simulated customer behind an OpenAI-compatible endpoint."""

import asyncio
import json
import os
import secrets
import signal
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager
from typing import Any

from aiohttp import web

from walkaway.core.addresses import is_loopback, url_of
from walkaway.core.defaults import SIMULATOR_KEY_VARIABLE
from walkaway.core.errors import InputError, RunError
from walkaway.simulators.serving.chat_messages import TURNED_ROUND, read_chat
from walkaway.simulators.serving.customer import Customer

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]
Say = Callable[[str], None]

MOST_MESSAGES = 1000


def key_for(host: str) -> str | None:
    key = os.environ.get(SIMULATOR_KEY_VARIABLE, "").strip()
    if not key and not is_loopback(host):
        raise InputError(
            f"Other machines can reach {host}, and the simulator can repeat real customers' words. "
            f"Put a key in {SIMULATOR_KEY_VARIABLE}; callers send it as their API key."
        )
    return key or None


def build_app(
    customer: Customer, key: str | None, stop_token: str, max_bytes: int, say: Say
) -> web.Application:
    @web.middleware
    async def guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
        sent = request.headers.get("Authorization", "").encode(errors="replace")
        if key and not secrets.compare_digest(sent, f"Bearer {key}".encode(errors="replace")):
            return _error(401, "The API key is missing or wrong.")
        # Else any web page could reach it through the user's browser, under a name that resolves to loopback.
        if not key and ("Origin" in request.headers or not is_loopback(request.url.host or "")):
            return _error(
                403, f"Without a key in {SIMULATOR_KEY_VARIABLE}, it serves only programs on this machine."
            )
        try:
            return await handler(request)
        except web.HTTPRequestEntityTooLarge:
            return _error(413, f"A request may hold at most {max_bytes:,} bytes.")
        except web.HTTPException as error:
            return _error(error.status, "The routes are POST /v1/chat/completions and GET /v1/models.")
        except InputError as error:
            return _error(400, str(error))
        except RunError as error:
            say(f"A request failed: {error}")
            return _error(502, "The simulator's backbone gave no usable turn.")
        except Exception as error:
            say(f"A request failed with {type(error).__name__}.")  # its message may quote the request
            return _error(500, "The simulator failed.")

    async def chat(request: web.Request) -> web.Response:
        try:
            body = json.loads(await request.read())
        except (ValueError, RecursionError):
            raise InputError("The body is not valid JSON.") from None
        completion = await complete(customer, body, stop_token)
        if body.get("stream"):
            return web.Response(text="".join(as_events(completion)), content_type="text/event-stream")
        return web.json_response(completion)

    async def models(_: web.Request) -> web.Response:
        entry = {"id": customer.file.name, "object": "model", "created": 0, "owned_by": "walkaway"}
        return web.json_response({"object": "list", "data": [entry]})

    app = web.Application(client_max_size=max_bytes, middlewares=[guarded])
    app.add_routes([web.post("/v1/chat/completions", chat), web.get("/v1/models", models)])
    app.on_cleanup.append(lambda _: customer.close())
    return app


@asynccontextmanager
async def listening(app: web.Application, host: str, port: int) -> AsyncIterator[str]:
    """Yields the base URL."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=2)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
        yield f"{url_of(host, runner.addresses[0][1])}/v1"
    finally:
        await runner.cleanup()


async def serve_until_stopped(app: web.Application, host: str, port: int, say: Say) -> None:
    stopped = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    async with listening(app, host, port) as base_url:
        say(f"Serving at {base_url}. Give that to your harness as its simulated user's base URL.")
        await stopped.wait()


def _error(status: int, message: str) -> web.Response:
    kind = "invalid_request_error" if status < 500 else "server_error"
    return web.json_response(
        {"error": {"message": message, "type": kind, "param": None, "code": None}}, status=status
    )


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
