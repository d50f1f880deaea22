"""Send an endpoint's requests from other processes, in batches.

Only the HTTP exchange moves. Retries, adaptations, limits and the cache stay with the run, so they hold
across a whole cluster.
"""

import asyncio
from collections.abc import Awaitable, Sequence
from functools import partial
from typing import Any, Protocol

from walkaway.core.settings.models import ModelSettings
from walkaway.llm.calls import Reply
from walkaway.llm.faults import Fault
from walkaway.llm.keys import secret_headers
from walkaway.llm.rounds import Round, Rounds, settle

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

        secrets = secret_headers(self.settings, f"{self.name}, on every Dask worker")
        transport = Transport(self.settings, secrets)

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

    def __init__(self, cluster: Cluster, settings: ModelSettings, name: str) -> None:
        self._cluster = cluster
        self._pack = partial(RequestBatch, settings, name)
        self._rounds = Rounds(partial(asyncio.sleep, _SECONDS_TO_GATHER), self._deliver, cluster.batch_size)

    async def post(self, body: dict[str, Any], notes: list[str], seconds: float) -> Reply:
        return await self._rounds.join((body, notes, seconds))

    async def close(self) -> None:
        await self._rounds.close()

    async def _deliver(self, posts: Round[Reply, Post]) -> None:
        delivered = await self._cluster.deliver(self._pack(list(posts.values())))
        outcomes = delivered or [Fault("interrupted", "was not heard by a worker") for _ in posts]
        for reply, outcome in zip(posts, outcomes, strict=True):
            settle(reply, outcome)
