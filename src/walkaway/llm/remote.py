"""Send an endpoint's requests from other processes, in batches.

Only the HTTP exchange moves. Retries, adaptations, limits and the cache stay with the run, so they hold
across a whole cluster.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Protocol

from walkaway.core.settings.models import ModelSettings
from walkaway.llm.calls import Reply
from walkaway.llm.faults import Fault
from walkaway.llm.keys import secret_headers

_SECONDS_TO_GATHER = 0.02

Post = tuple[dict[str, Any], list[str], float]  # the arguments of `Transport.post`
Outcomes = list[Reply | Fault]


class RequestBatch:
    """Requests on their way to a worker. No dataclass, so that nothing walks through its text or logs it."""

    def __init__(self, settings: ModelSettings, name: str, posts: Sequence[Post]) -> None:
        self.settings = settings
        self.name = name
        self.posts = posts

    async def send(self) -> Outcomes:
        """Runs on the worker, which reads the key from its own environment."""
        from walkaway.llm.transport import Transport

        transport = Transport(
            self.settings, secret_headers(self.settings, f"{self.name}, on every Dask worker")
        )

        async def outcome(post: Post) -> Reply | Fault:
            try:
                return await transport.post(*post)
            except Fault as fault:
                return fault

        try:
            return await asyncio.gather(*map(outcome, self.posts))
        finally:
            await transport.close()


class Cluster(Protocol):
    batch_size: int

    def deliver(self, requests: RequestBatch) -> Awaitable[Outcomes | None]:
        """Has a worker send the requests at most once. None if the worker died with it."""
        ...

    def close(self) -> None: ...


class RemoteTransport:
    """Stands in for a `Transport`."""

    def __init__(self, cluster: Cluster, pack: Callable[[Sequence[Post]], RequestBatch]) -> None:
        self._cluster = cluster
        self._pack = pack
        self._waiting: list[tuple[Post, asyncio.Future[Reply]]] = []
        self._deliveries: set[asyncio.Task[None]] = set()

    async def post(self, body: dict[str, Any], notes: list[str], seconds: float) -> Reply:
        if not self._waiting or len(self._waiting) >= self._cluster.batch_size:
            self._waiting = []
            delivery = asyncio.create_task(self._deliver(self._waiting))
            self._deliveries.add(delivery)
            delivery.add_done_callback(self._deliveries.discard)
        reply: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._waiting.append(((body, notes, seconds), reply))
        return await reply

    async def close(self) -> None:
        for delivery in self._deliveries:
            delivery.cancel()
        await asyncio.gather(*self._deliveries, return_exceptions=True)

    async def _deliver(self, batch: list[tuple[Post, asyncio.Future[Reply]]]) -> None:
        await asyncio.sleep(_SECONDS_TO_GATHER)
        if self._waiting is batch:
            self._waiting = []
        if not (wanted := [(post, reply) for post, reply in batch if not reply.cancelled()]):
            return
        outcomes: Sequence[Reply | Exception]
        try:
            delivered = await self._cluster.deliver(self._pack([post for post, _ in wanted]))
            outcomes = delivered or [Fault("interrupted", "was not heard by a worker") for _ in wanted]
        except Exception as error:
            outcomes = [error] * len(wanted)
        for (_, reply), outcome in zip(wanted, outcomes, strict=True):
            if reply.cancelled():
                continue
            if isinstance(outcome, Reply):
                reply.set_result(outcome)
            else:
                reply.set_exception(outcome)
