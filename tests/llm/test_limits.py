"""Caps, prices and rate limits, through the dispatcher and against a real server on loopback."""

import asyncio
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pytest

from tests.loopback import DROP, Loopback, completion, error
from walkaway.core.errors import InputError, RunError
from walkaway.core.settings.models import ModelSettings
from walkaway.core.settings.root import Settings
from walkaway.core.settings.spending import BudgetSettings
from walkaway.engine import participants
from walkaway.llm import cache, endpoint, pace
from walkaway.llm.calls import Request
from walkaway.llm.dispatcher import open_dispatcher
from walkaway.llm.endpoint import Endpoint
from walkaway.llm.function_model import FunctionModel
from walkaway.llm.prices import NO_USAGE
from walkaway.llm.usage import CallCounts
from walkaway.perceivers.embedded_perceiver import ClassifierModel
from walkaway.store.database import open_store

PRICES = {"input_price": 1000, "output_price": 2000}  # a token in costs 0.001, and one out 0.002


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(endpoint, "FIRST_BACKOFF", 0)
    with open_store(tmp_path / "store.duckdb") as opened:
        yield opened


def at(server, **settings):
    return Endpoint(ModelSettings(base_url=server.base_url, model="any", **settings))


def question(number):
    return Request(({"role": "user", "content": f"Question {number:03}"},), max_tokens=10)


def ask_all(store, model, count, **caps):
    async def ask(number, batch):
        return await batch.asker(model, ["c1"])(question(number))

    with open_dispatcher(store, BudgetSettings(**caps)) as dispatcher:
        dispatcher.register(model)
        dispatcher.run_batch([lambda batch, n=number: ask(n, batch) for number in range(count)])
        return dispatcher.usages[model.identity]


def stored(store):
    return store.value("select count(*) from calls")


def slowly(reply):
    async def respond(body):
        await asyncio.sleep(0.05)
        return reply

    return respond


def test_a_cap_on_calls_is_met_exactly_keeps_every_answer_and_resumes(store):
    with Loopback(slowly("Fine")) as server:
        for made in (40, 80):
            with pytest.raises(RunError, match=r"max_calls = 40.*run the same command again"):
                ask_all(store, at(server, concurrency=64), 120, max_calls=40)
            assert len(server.requests) == stored(store) == made
        usage = ask_all(store, at(server, concurrency=64), 120, max_calls=40)
    assert (usage.made.calls, usage.cached.calls, len(server.requests)) == (40, 80, 120)


def test_retries_count_against_the_cap(store):
    with Loopback(lambda body: error(500) if len(server.requests) % 2 else "Fine") as server:
        with pytest.raises(RunError, match="max_calls"):
            ask_all(store, at(server), 20, max_calls=20)
        assert (len(server.requests), stored(store)) == (20, 10)


@pytest.mark.parametrize("prompt_tokens", [8, 300], ids=["plain", "with a hidden prompt"])
def test_calls_in_flight_never_overshoot_a_cap_on_cost(store, prompt_tokens):
    each = prompt_tokens * 0.001 + 2 * 0.002
    with Loopback(slowly(completion("Yes please", prompt_tokens=prompt_tokens))) as server:
        with pytest.raises(RunError, match="max_cost = 1"):
            ask_all(store, at(server, concurrency=64, **PRICES), 200, max_cost=1)
        assert 0.9 < len(server.requests) * each <= 1
        assert stored(store) == len(server.requests)
        assert server.most_in_flight > 1


@pytest.mark.parametrize("reply", ["Fine", completion("", prompt_tokens=0), DROP])
def test_a_call_with_no_reported_usage_is_charged_the_most_it_could_cost(store, reply):
    most = (12 + 32) * 0.001 + 10 * 0.002
    with Loopback(lambda body: reply) as server:
        with pytest.raises(RunError, match="max_cost"):
            ask_all(store, at(server, **PRICES), 200, max_cost=1)
        assert len(server.requests) == int(1 / most)


def test_a_cap_on_cost_stops_at_an_endpoint_that_takes_no_cap_on_length(store):
    def respond(body):
        capped = [name for name in body if name.startswith("max_")]
        return error(400, "Unsupported.", param=capped[0]) if capped else "Fine"

    with Loopback(respond) as server, pytest.raises(RunError, match="max_cost cannot be kept"):
        ask_all(store, at(server, **PRICES), 1, max_cost=1)
    assert stored(store) == 0


def test_billed_and_cached_use_are_priced_apart(store):
    with Loopback(lambda body: completion("Yes please", prompt_tokens=6)) as server:
        ask_all(store, at(server), 3)
        counts = CallCounts.of([ask_all(store, at(server, **PRICES), 5)])
        unpriced = CallCounts.of([ask_all(store, at(server), 5)])
    assert counts == CallCounts(made=2, cached=3, failed=0, cost=0.02, saved=0.03)
    assert unpriced.cost is None


def test_a_cost_without_reported_usage_is_called_an_estimate(store):
    with Loopback(lambda body: "Fine") as server:
        usage = ask_all(store, at(server, **PRICES), 1)
    assert (usage.made.cost, usage.notes) == (pytest.approx(7 * 0.001 + 0.002), [NO_USAGE])


def test_an_embedded_model_does_not_use_up_the_cap(store, monkeypatch):
    monkeypatch.setattr(ClassifierModel, "identity", "classifier")
    monkeypatch.setattr(ClassifierModel, "_answer", lambda self, request: {"stage": "engaging"})
    assert ask_all(store, ClassifierModel(), 5, max_calls=0, max_cost=0).made.calls == 5


def test_a_callable_keeps_to_its_concurrency_and_to_the_cap(store):
    Path("counting.py").write_text(
        "import asyncio\nrunning, seen = [], []\n"
        "async def turn(messages, profile):\n"
        "    running.append(1); seen.append(len(running))\n"
        "    await asyncio.sleep(0.01); running.pop()\n"
        "    return 'Fine'\n"
    )
    with pytest.raises(RunError, match="max_calls"):
        ask_all(store, FunctionModel("counting:turn", "1"), 50, max_calls=20)
    seen = __import__("counting").seen
    assert (len(seen), max(seen), stored(store)) == (20, 8, 20)


@contextmanager
def on_a_made_up_clock(monkeypatch):
    """Waits for a rate limit pass at once. The list holds the time."""
    time = [0.0]

    async def sleep(seconds):
        time[0] += seconds

    with monkeypatch.context() as patch:
        patch.setattr(pace, "monotonic", lambda: time[0])
        patch.setattr(pace, "sleep", sleep)
        yield time


@pytest.mark.parametrize(
    ("limit", "prompt_tokens", "seconds_each"),
    [
        ({"requests_per_minute": 30}, 5, 2),
        ({"tokens_per_minute": 60}, 5, 7 + 10),
        ({"tokens_per_minute": 60}, 99, 100),
    ],
)
def test_rate_limits_space_the_requests(store, monkeypatch, limit, prompt_tokens, seconds_each):
    times = []

    def respond(body):
        times.append(time[0])
        return completion("Fine", prompt_tokens=prompt_tokens)

    with on_a_made_up_clock(monkeypatch) as time, Loopback(respond) as server:
        ask_all(store, at(server, concurrency=1, **limit), 4)
    assert times == [0, seconds_each, 2 * seconds_each, 3 * seconds_each]


def test_answers_whose_write_failed_are_written_on_closing(store, monkeypatch):
    write, failures = cache.write_replies, [duckdb.IOException("No space left on device")]

    def failing_once(cursor, replies, links):
        if replies and failures:
            raise failures.pop()
        write(cursor, replies, links)

    monkeypatch.setattr("walkaway.llm.dispatcher.write_replies", failing_once)
    with Loopback(lambda body: "Fine") as server, pytest.raises(duckdb.IOException):
        ask_all(store, at(server), 1)
    assert stored(store) == 1


ENDPOINT = {"base_url": "http://127.0.0.1/v1", "model": "never-called"}
CALLABLE = {"kind": "custom", "callable": "operator:add", "version": "1"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"budget": {"max_cost": 1}, "models": {"backbone": ENDPOINT}},
            r"output_price in \[models.backbone\]",
        ),
        ({"budget": {"max_cost": 1}, "simulators": {"ours": CALLABLE}}, "Set max_calls too"),
        ({"dask": {"workers": 2}}, r"pip install '\.\[dask\]'"),
    ],
)
def test_what_cannot_be_kept_is_refused_before_the_run(settings, message, monkeypatch):
    monkeypatch.setattr(participants, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=message):
        participants.build_participants(Settings.model_validate(settings))
