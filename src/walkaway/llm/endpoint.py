"""A model behind an OpenAI-compatible endpoint."""

import asyncio
import json
import random
import time
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

from walkaway.core.errors import RunError
from walkaway.core.settings.models import ModelSettings
from walkaway.llm.budget import Budget
from walkaway.llm.calls import CallFailed, Reply, Request
from walkaway.llm.dialect import Adaptation, remedy, word
from walkaway.llm.faults import Fault
from walkaway.llm.health import SUSPECT_LOSSES, Health
from walkaway.llm.keys import read_key
from walkaway.llm.meter import Meter
from walkaway.llm.prices import Prices
from walkaway.llm.remote import Cluster, RemoteTransport, RequestBatch
from walkaway.llm.throttle import Throttle

if TYPE_CHECKING:
    from walkaway.llm.transport import Transport

# In seconds.
FIRST_BACKOFF = 0.5
LONGEST_BACKOFF = 30.0
LEAST_PATIENCE = 30.0
TRIVIAL_TIMEOUT = 15.0

_MOST_DEAD_WORKERS = 4  # for one request
_TRIVIAL = Request(messages=({"role": "user", "content": "Say OK."},), max_tokens=16)


class Endpoint:
    """Limits its own concurrency, so any number of calls may be started at once on one event loop."""

    def __init__(self, settings: ModelSettings, *, key: str | None = None) -> None:
        """`key` stands in for `api_key_env`, for a server that this process started."""
        self.identity = json.dumps([settings.base_url, settings.model, settings.revision])
        self.name = str(settings.model)
        self.description = f"{settings.model} at {urlsplit(settings.base_url or '').netloc}"
        if settings.revision:
            self.description += f" (revision {settings.revision})"
        self.concurrency = settings.concurrency
        self.prices = None
        if settings.input_price is not None and settings.output_price is not None:
            self.prices = Prices(settings.input_price, settings.output_price)
        # A run's dispatcher sets these two before the first call.
        self.budget = Budget()
        self.cluster: Cluster | None = None
        self._settings = settings
        self._key = key
        self._connection: _Connection | None = None

    def check_key(self, entry: str) -> None:
        """Raise InputError now, rather than at the first call, if the key's variable is unusable."""
        read_key(self._settings, f"[models.{entry}], which is {self.description}")

    async def complete(self, request: Request) -> Reply:
        if self._connection is None:
            self._connection = self._connect()
        return await self._connection.complete(request)

    async def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.close()

    def _connect(self) -> "_Connection":
        from walkaway.llm.transport import (
            Transport,  # openai is slow to import, and a cached run needs none of it
        )

        settings, name = self._settings, self.description
        transport: Transport | RemoteTransport
        if self.cluster:
            transport = RemoteTransport(self.cluster, partial(RequestBatch, settings, name))
        else:
            transport = Transport(str(settings.base_url), read_key(settings, name) or self._key)
        return _Connection(settings, transport, Meter(settings, self.prices, self.budget, name), name)


class _Connection:
    """An endpoint in use: all that belongs to one event loop, and what has been learnt of the server."""

    def __init__(
        self, settings: ModelSettings, transport: "Transport | RemoteTransport", meter: Meter, name: str
    ) -> None:
        self._settings = settings
        self._name = name
        self._transport = transport
        self._meter = meter
        self._throttle = Throttle(settings.concurrency)
        # Calls that are backing off hold no slot. Without this bound, every queued call would try a
        # failing endpoint before the first had its second try.
        self._begun = asyncio.Semaphore(2 * settings.concurrency + SUSPECT_LOSSES)
        self._adaptations: frozenset[Adaptation] = frozenset()
        patience = max(LEAST_PATIENCE, sum(_backoff(retry) for retry in range(settings.retries)))
        trivial_timeout = min(settings.timeout, TRIVIAL_TIMEOUT)
        self._health = Health(name, patience, lambda: self._negotiate(_TRIVIAL, trivial_timeout))

    async def complete(self, request: Request) -> Reply:
        async with self._begun:
            answers_before = self._health.answers
            retrying = AsyncRetrying(
                retry=retry_if_exception(_may_pass),
                stop=stop_after_attempt(1 + self._settings.retries),
                wait=_wait,
                sleep=self._health.sleep,
                reraise=True,
            )
            try:
                return await retrying(self._try, request)
            except Fault as fault:
                await self._health.call_lost(fault, answers_before)
                self._health.raise_if_stopped()
                raise CallFailed(f"The endpoint for {self._name} {fault.cause}.") from None

    async def close(self) -> None:
        await self._transport.close()

    async def _try(self, request: Request) -> Reply:
        async with self._throttle.slot() as ticket:
            self._health.raise_if_stopped()
            started_at = time.monotonic()
            try:
                reply = await self._negotiate(request, self._settings.timeout)
            except Fault as fault:
                if fault.kind == "fatal":
                    self._health.stop(fault)
                if _may_pass(fault):
                    self._throttle.lower(ticket)
                if fault.kind == "passing" and not fault.retry_after:
                    await self._health.try_failed(started_at)
                raise
            self._throttle.restore()
            self._health.answered()
            return reply

    async def _negotiate(self, request: Request, seconds: float) -> Reply:
        """Ask, rewording for as long as the endpoint rejects something that can be done without."""
        adaptations = self._adaptations
        while True:
            body, notes = word(request, str(self._settings.model), adaptations)
            try:
                reply = await self._send(request, body, notes, seconds)
            except Fault as fault:
                if fault.kind == "refused" or fault.kind == "too_long":
                    return Reply(status=fault.kind, notes=notes)
                if fault.kind != "rejected" or not (adaptation := remedy(body, fault)):
                    raise
                adaptations |= self._adaptations | {adaptation}
            else:
                # Only what led to an answer is kept, so one bad request cannot change all the others.
                self._adaptations |= adaptations
                return reply

    async def _send(self, request: Request, body: dict[str, Any], notes: list[str], seconds: float) -> Reply:
        """A worker's death is not the endpoint's fault, so it uses up no retry. The meter still counts it."""
        is_capped = "max_tokens" in body or "max_completion_tokens" in body
        post = partial(self._transport.post, body, notes, seconds)
        for _ in range(_MOST_DEAD_WORKERS):
            try:
                return await self._meter.send(request, is_capped, post)
            except Fault as fault:
                if fault.kind != "interrupted":
                    raise
        raise RunError(f"{_MOST_DEAD_WORKERS} Dask workers in a row died while calling {self._name}.")


def _may_pass(error: BaseException) -> bool:
    return isinstance(error, Fault) and error.kind in ("passing", "rate_limited")


def _backoff(retry: int) -> float:
    return min(LONGEST_BACKOFF, FIRST_BACKOFF * 2.0 ** min(retry, 32))


def _wait(state: RetryCallState) -> float:
    fault = state.outcome.exception() if state.outcome else None
    assert isinstance(fault, Fault)
    retry = state.attempt_number - 1
    if fault.kind == "rate_limited" and not fault.retry_after:
        retry += 2  # limits are mostly counted by the minute, which the retries should outlast
    return fault.retry_after + _backoff(retry) * random.uniform(0.5, 1)
