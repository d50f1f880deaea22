"""Gather what is asked at about the same time, and serve it in one go."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Round = dict[asyncio.Future[Result], Item]


class Rounds(Generic[Result, Item]):
    """A round takes up to `most` items until `gather` returns. `serve` must settle each, or raise for all."""

    def __init__(
        self,
        gather: Callable[[], Awaitable[None]],
        serve: Callable[[Round[Result, Item]], Awaitable[None]],
        most: float = math.inf,
        one_at_a_time: bool = False,
    ) -> None:
        self._gather, self._serve, self._most = gather, serve, most
        self._turn = asyncio.Lock() if one_at_a_time else nullcontext()
        self._open: Round[Result, Item] = {}
        self._running: set[asyncio.Task[None]] = set()

    def join(self, item: Item) -> asyncio.Future[Result]:
        if not self._open or len(self._open) >= self._most:
            self._open = {}
            task = asyncio.create_task(self._run(self._open))
            self._running.add(task)
            task.add_done_callback(self._running.discard)
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._open[future] = item
        return future

    async def close(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    async def _run(self, members: Round[Result, Item]) -> None:
        async with self._turn:
            await self._gather()
            if self._open is members:
                self._open = {}
            try:
                if wanted := {future: item for future, item in members.items() if not future.done()}:
                    await self._serve(wanted)
            except Exception as error:
                for future in members:
                    settle(future, error)


def settle(future: asyncio.Future[Result], outcome: Result | Exception) -> None:
    """Does nothing if whoever asked has stopped waiting."""
    if future.done():
        return
    if isinstance(outcome, Exception):
        future.set_exception(outcome)
    else:
        future.set_result(outcome)
