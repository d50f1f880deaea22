"""A limit on calls in flight that gives way under strain and then recovers."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_KEPT_UNDER_STRAIN = 0.7
_REGAINED_PER_ANSWER = 0.25


class Throttle:
    def __init__(self, ceiling: int) -> None:
        self._ceiling = ceiling
        self._limit = float(ceiling)
        self._slots = asyncio.Semaphore(ceiling)
        self._withheld = 0
        self._lowerings = 0

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[int]:
        """Wait for a turn. Yields the ticket that `lower` takes."""
        await self._slots.acquire()
        try:
            yield self._lowerings
        finally:
            self._withheld += 1
            while self._withheld > self._ceiling - int(self._limit):
                self._withheld -= 1
                self._slots.release()

    def lower(self, ticket: int) -> None:
        # Calls that set out together fail together, and are one sign of strain rather than many.
        if ticket == self._lowerings:
            self._lowerings += 1
            self._limit = max(1.0, self._limit * _KEPT_UNDER_STRAIN)

    def restore(self) -> None:
        self._limit = min(self._ceiling, self._limit + _REGAINED_PER_ANSWER)
