"""A model behind an OpenAI-compatible endpoint."""

import asyncio
import json
import random
import time
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

from walkaway.core.digest import digest
from walkaway.core.errors import RunError
from walkaway.core.settings.models import ModelSettings
from walkaway.llm.batch_ledger import BatchLedger
from walkaway.llm.budget import Budget
from walkaway.llm.calls import CallFailed, Reply, Request
from walkaway.llm.connection import Connection
from walkaway.llm.faults import Fault, may_pass
from walkaway.llm.health import SUSPECT_LOSSES, TRIVIAL, Health
from walkaway.llm.keys import secret_headers
from walkaway.llm.meter import Meter
from walkaway.llm.prices import Prices
from walkaway.llm.remote import Cluster, RemoteTransport
from walkaway.llm.throttle import Throttle

if TYPE_CHECKING:
    from walkaway.llm.batch_connection import BatchConnection
    from walkaway.llm.transport import Transport

# In seconds.
FIRST_BACKOFF = 0.5
LONGEST_BACKOFF = 30.0
LEAST_PATIENCE = 30.0
TRIVIAL_TIMEOUT = 15.0

_MOST_DEAD_WORKERS = 4  # for one request


class Endpoint:
    """Limits its own concurrency, so any number of calls may be started at once on one event loop."""

    def __init__(self, settings: ModelSettings, *, key: str | None = None) -> None:
        """`key` stands in for `api_key_env`, for a server that this process started."""
        options = [settings.body_fields, settings.headers or {}, settings.query or {}]
        # Options that are not set stay out, so that the replies cached without them are still found.
        named = [settings.base_url, settings.model, settings.revision, *[digest(options)[:16]] * any(options)]
        self.identity = json.dumps(named)
        self.name = str(settings.model)
        self.description = f"{settings.model} at {urlsplit(settings.base_url or '').netloc}"
        if settings.revision:
            self.description += f" (revision {settings.revision})"
        self.concurrency = settings.concurrency
        self.prices = Prices.from_settings(settings, settings.batch)
        # A run's dispatcher sets these before the first call. With no ledger, as in a server, calls are live.
        self.budget = Budget()
        self.cluster: Cluster | None = None
        self.ledger: BatchLedger | None = None
        self.settings = settings
        self._secrets = {"Authorization": f"Bearer {key}"} if key else {}
        self._connection: _LiveConnection | BatchConnection | None = None

    @property
    def is_batched(self) -> bool:
        return bool(self.settings.batch and self.ledger)

    def check_key(self, entry: str) -> None:
        """Raise InputError now, rather than at the first call, if the key's variable is unusable."""
        secret_headers(self.settings, f"[models.{entry}], which is {self.description}")

    async def complete(self, request: Request) -> Reply:
        if self._connection is None:
            self._connection = self._batch_connection() if self.is_batched else self._connect()
        return await self._connection.complete(request)

    async def collect_earlier_batches(self) -> dict[str, Reply]:
        """Those that an earlier run left at the provider. If calls are live now, it cancels them first."""
        connection = self._batch_connection()
        try:
            return await connection.collect_earlier(cancels=not self.settings.batch)
        finally:
            await connection.close()

    def revive(self) -> None:
        """An endpoint gives up for good, which suits a run. A server calls this to outlast an outage."""
        if isinstance(self._connection, _LiveConnection):
            self._connection.revive()

    async def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.close()

    def _connect(self) -> "_LiveConnection":
        remote = self.cluster and RemoteTransport(self.cluster, self.settings, self.description)
        meter = Meter(self.settings, self.description, self.budget, is_batched=False)
        return _LiveConnection(meter, remote or self._transport())

    def _batch_connection(self) -> "BatchConnection":
        from walkaway.llm.batch_connection import BatchConnection

        assert self.ledger
        meter = Meter(self.settings, self.description, self.budget, is_batched=True)
        return BatchConnection(meter, self._transport(), self.ledger)

    def _transport(self) -> "Transport":
        # openai is slow to import, and a cached run needs none of it.
        from walkaway.llm.transport import Transport

        return Transport(self.settings, secret_headers(self.settings, self.description) or self._secrets)


class _LiveConnection(Connection):
    def __init__(self, meter: Meter, transport: "Transport | RemoteTransport") -> None:
        super().__init__(meter)
        settings, self._transport = meter.settings, transport
        self._throttle = Throttle(settings.concurrency)
        # Calls that are backing off hold no slot. Without this bound, every queued call would try a
        # failing endpoint before the first had its second try.
        self._begun = asyncio.Semaphore(2 * settings.concurrency + SUSPECT_LOSSES)
        patience = max(LEAST_PATIENCE, sum(_backoff(retry) for retry in range(settings.retries)))
        post_trivial = partial(transport.post, seconds=min(settings.timeout, TRIVIAL_TIMEOUT))
        self._new_health = partial(
            Health, meter.name, patience, partial(self._negotiate, TRIVIAL, post_trivial)
        )
        self._health = self._new_health()
        self._post = partial(transport.post, seconds=settings.timeout)

    async def complete(self, request: Request) -> Reply:
        health = self._health
        # A second try goes ahead of the queue, so that those in it can use the cap that it finds.
        async with nullcontext() if self._caps.is_second_try(request) else self._begun:
            answers_before = health.answers
            retrying = AsyncRetrying(
                retry=retry_if_exception(may_pass),
                stop=stop_after_attempt(1 + self._settings.retries),
                wait=_wait,
                sleep=health.sleep,
                reraise=True,
            )
            try:
                return await retrying(self._try, request, health)
            except Fault as fault:
                await health.call_lost(fault, answers_before)
                health.raise_if_stopped()
                raise CallFailed(fault.describe(self._name)) from None

    def revive(self) -> None:
        """Calls that have begun end as they would have, and the client stays open for them."""
        if self._health.is_stopped:
            self._health = self._new_health()

    async def close(self) -> None:
        await self._transport.close()

    async def _try(self, request: Request, health: Health) -> Reply:
        async with self._throttle.slot() as ticket:
            health.raise_if_stopped()
            started_at = time.monotonic()
            try:
                reply = await self._negotiate(request, self._post)
            except Fault as fault:
                if fault.kind == "fatal":
                    health.stop(fault)
                if fault.may_pass:
                    self._throttle.lower(ticket)
                if fault.kind == "passing" and not fault.retry_after:
                    await health.try_failed(started_at)
                raise
            self._throttle.restore()
            health.answered()
            return reply

    def _sends_again(self, fault: Fault, failures: int) -> bool:
        """A worker's death is not the endpoint's fault, so it uses up no retry. The meter still counts it."""
        if fault.kind == "interrupted" and failures == _MOST_DEAD_WORKERS:
            raise RunError(f"{failures} Dask workers in a row died while calling {self._name}.") from None
        return fault.kind == "interrupted"


def _backoff(retry: int) -> float:
    return min(LONGEST_BACKOFF, FIRST_BACKOFF * 2.0 ** min(retry, 32))


def _wait(state: RetryCallState) -> float:
    fault = state.outcome.exception() if state.outcome else None
    assert isinstance(fault, Fault)
    retry = state.attempt_number - 1
    if fault.kind == "rate_limited" and not fault.retry_after:
        retry += 2  # limits are mostly counted by the minute, which the retries should outlast
    return fault.retry_after + _backoff(retry) * random.uniform(0.5, 1)
