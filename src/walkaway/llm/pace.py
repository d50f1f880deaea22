"""A limit per minute, kept by even spacing. A bucket that starts full would let twice the limit through."""

from asyncio import Lock, sleep
from time import monotonic


class Pace:
    def __init__(self, per_minute: float | None) -> None:
        self._seconds_each = 60 / per_minute if per_minute else 0
        self._free_at = 0.0
        self._queue = Lock()

    async def take(self, amount: float) -> None:
        async with self._queue:
            # Counted from when the turn was due, or each late wake-up would slow all that follow.
            self._free_at = max(self._free_at, monotonic())
            while (wait := self._free_at - monotonic()) > 0:
                await sleep(wait)
            self.add(amount)

    def add(self, amount: float) -> None:
        """For use that is learnt of afterwards."""
        self._free_at += amount * self._seconds_each
