"""Calls that are sent in rounds through a cluster, here one that works in this process."""

import asyncio
import pickle

import pytest

from tests.loopback import Loopback, error
from walkaway.core.errors import RunError
from walkaway.core.settings.models import ModelSettings
from walkaway.llm.calls import Request
from walkaway.llm.endpoint import Endpoint


class LocalCluster:
    batch_size = 4

    def __init__(self, deaths):
        self.deaths, self.sizes = deaths, []

    async def deliver(self, requests):
        self.sizes.append(len(requests.posts))
        if len(self.sizes) <= self.deaths:
            return None
        return pickle.loads(pickle.dumps(await requests.send()))


def ask_through(cluster, texts):
    def respond(body):
        text = body["messages"][-1]["content"]
        return error(400, code="content_filter") if text == "rude" else text.upper()

    async def run(server):
        model = Endpoint(ModelSettings(base_url=server.base_url, model="any", retries=0))
        model.cluster = cluster
        requests = [Request(({"role": "user", "content": text},)) for text in texts]
        try:
            return [
                reply.content or reply.status
                for reply in await asyncio.gather(*map(model.complete, requests))
            ]
        finally:
            await model.close()

    with Loopback(respond) as server:
        return asyncio.run(run(server))


def test_each_call_in_a_round_gets_its_own_outcome():
    cluster = LocalCluster(deaths=0)
    assert ask_through(cluster, ["a", "b", "rude", "c", "d", "e"]) == ["A", "B", "refused", "C", "D", "E"]
    assert cluster.sizes == [4, 2]


def test_dead_workers_use_up_no_retry_until_four_die_in_a_row():
    assert ask_through(LocalCluster(deaths=3), ["a"]) == ["A"]
    with pytest.raises(RunError, match="4 Dask workers in a row died"):
        ask_through(LocalCluster(deaths=4), ["a"])
