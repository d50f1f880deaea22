"""Tell an endpoint that is down from a few calls that it cannot serve."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from walkaway.core.errors import RunError
from walkaway.llm.calls import Request
from walkaway.llm.faults import Fault

SUSPECT_LOSSES = 8
HOPELESS_LOSSES = 200
TRIVIAL = Request(messages=({"role": "user", "content": "Say OK."},), max_tokens=16)


class Health:
    """Failures alone prove little: in a repeated run, the only uncached calls are those that failed before.

    So once failures pile up, `ask_trivial` decides. It raises a Fault if it gets no answer either.
    """

    def __init__(self, name: str, patience: float, ask_trivial: Callable[[], Awaitable[object]]) -> None:
        self.answers = 0
        self._name = name
        self._patience = patience
        self._ask_trivial = ask_trivial
        self._losses_in_a_row = 0
        self._answered_at: float | None = None
        self._failing_since: float | None = None
        self._checking = asyncio.Lock()
        self._stopped = asyncio.Event()
        self._last_words = ("", "")

    @property
    def is_stopped(self) -> bool:
        return self._stopped.is_set()

    def raise_if_stopped(self) -> None:
        if self.is_stopped:
            raise RunError(*self._last_words) from None

    def stop(self, fault: Fault, context: str = "") -> None:
        if not self._stopped.is_set():
            self._last_words = (fault.describe(self._name, context), fault.said)
            self._stopped.set()

    async def sleep(self, seconds: float) -> None:
        """Back off, but no longer than the endpoint is in use."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._stopped.wait()

    def answered(self) -> None:
        self.answers += 1
        self._losses_in_a_row = 0
        self._seen_alive()

    async def try_failed(self, started_at: float) -> None:
        """Catches an endpoint that hangs, whose calls would take many time-outs to spend their retries."""
        if self._failing_since is None:
            self._failing_since = max(started_at, self._answered_at or started_at)
        if time.monotonic() - self._failing_since > self._patience:
            await self._check()

    async def call_lost(self, fault: Fault, answers_before: int) -> None:
        # Lost calls end late and so together. Only those during which nothing was answered are in a row.
        if self.answers > answers_before:
            return
        self._losses_in_a_row += 1
        if self._losses_in_a_row >= HOPELESS_LOSSES:
            self.stop(fault, f" for {HOPELESS_LOSSES} calls in a row")
        elif self._answered_at is None or self._losses_in_a_row % SUSPECT_LOSSES == 0:
            await self._check()

    def _seen_alive(self) -> None:
        self._answered_at = time.monotonic()
        self._failing_since = None

    async def _check(self) -> None:
        answered_at = self._answered_at
        async with self._checking:
            if self._stopped.is_set() or self._answered_at != answered_at:
                return
            try:
                await self._ask_trivial()
                self._seen_alive()
            except Fault as fault:
                if self._answered_at == answered_at:
                    self.stop(fault, ", and has stopped answering" if answered_at else ", and never answered")
