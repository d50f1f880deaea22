"""Try a request again when Prefect's database was busy. Its Python client does so by itself, but its UI does not."""

import asyncio
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

_BUSY = 503
_WAITS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 1, 2, 2)


class _Busy(Exception):
    pass


def retrying_when_busy(app: ASGIApp) -> ASGIApp:
    """SQLite refuses at once, whatever its timeout, a transaction that read before another one wrote."""

    async def retrying(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await app(scope, receive, send)

        async def send_unless_busy(message: Message) -> None:
            if message.get("status") == _BUSY:
                raise _Busy
            await send(message)

        taken: list[Message] = []
        for wait in _WAITS:
            with suppress(_Busy):
                return await app(dict(scope), _replaying(taken, receive), send_unless_busy)
            await asyncio.sleep(wait)
        return await app(scope, _replaying(taken, receive), send)

    return retrying


def _replaying(taken: list[Message], receive: Receive) -> Receive:
    """Gives what earlier tries took of the request, and then the rest."""
    earlier = iter(list(taken))

    async def replay() -> Message:
        if (message := next(earlier, None)) is None:
            taken.append(message := await receive())
        return message

    return replay
