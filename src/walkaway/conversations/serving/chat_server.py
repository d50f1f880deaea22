"""A simulated customer behind an OpenAI-compatible endpoint."""

import asyncio
import json
import os
import secrets
import signal
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from aiohttp import web

from walkaway.conversations.serving.completer import Completer, as_events
from walkaway.conversations.serving.file_customer import FileCustomer
from walkaway.core.addresses import is_loopback, url_of
from walkaway.core.defaults import SIMULATOR_KEY_VARIABLE
from walkaway.core.errors import InputError, RunError

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]
Say = Callable[[str], None]


def key_for(host: str) -> str | None:
    key = os.environ.get(SIMULATOR_KEY_VARIABLE, "").strip()
    if not key and not is_loopback(host):
        raise InputError(
            f"Other machines can reach {host}, and the simulator can repeat real customers' words. "
            f"Put a key in {SIMULATOR_KEY_VARIABLE}; callers send it as their API key."
        )
    return key or None


def build_app(
    customer: FileCustomer, key: str | None, stop_token: str, max_bytes: int, say: Say
) -> web.Application:
    completer = Completer(customer, stop_token)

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
        except web.RequestPayloadError:
            request.content.feed_eof()  # or aiohttp reads on after the reply, and logs the same error
            raise InputError("The body is not encoded as its headers say.") from None
        except (ValueError, RecursionError):
            raise InputError("The body is not valid JSON.") from None
        completion = await completer.complete(body)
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
    # A caller who hangs up takes the backbone's call, and its retries, with them.
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=2, handler_cancellation=True)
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
