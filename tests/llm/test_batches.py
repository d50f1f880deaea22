"""Calls through a provider's Batch API, and in the order that suits its prompt cache."""

import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from aiohttp import web

from tests.builders import eventually
from tests.loopback import Loopback, error
from tests.provider import Provider
from walkaway.core.errors import RunError
from walkaway.core.progress import Progress
from walkaway.core.settings.models import ModelSettings
from walkaway.core.settings.spending import BudgetSettings
from walkaway.llm import batch_api, batch_connection, dispatcher
from walkaway.llm.budget import BudgetReached
from walkaway.llm.calls import CallFailed, Request
from walkaway.llm.dispatcher import open_dispatcher
from walkaway.llm.endpoint import Endpoint
from walkaway.store.database import open_store

QUESTIONS = [f"Question {number}" for number in range(10)]
ANSWERS = [text.upper() for text in QUESTIONS]


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(dispatcher, "_SECONDS_OF_QUIET", 0.05)
    monkeypatch.setattr(batch_api, "FIRST_POLL", 0.005)


@pytest.fixture
def provider():
    with Provider(lambda body: body["messages"][-1]["content"].upper()) as server:
        yield server


@contextmanager
def calling(server, caps=None, progress=None, **settings):
    prices = {"input_price": 2, "output_price": 8, "cached_input_price": 0.5}
    model = Endpoint(
        ModelSettings(base_url=server.base_url, model="any", **{"batch": True, **prices, **settings})
    )
    with open_store(Path("store.duckdb")) as store, open_dispatcher(store, caps) as calls:
        calls.register(model, progress)

        def ask(questions=QUESTIONS, about=lambda text: text):
            async def job(batch, text):
                request = Request(
                    ({"role": "system", "content": ""}, {"role": "user", "content": text}), 0.5, 50
                )
                try:
                    reply = await batch.asker(model, [about(text)])(request)
                except CallFailed:
                    return None
                return reply.content or reply.status

            return calls.run_batch([lambda batch, text=text: job(batch, text) for text in questions])[0]

        yield ask, calls


def cost_of(calls):
    return next(iter(calls.usages.values())).made.cost


def abandon_a_batch(provider):
    provider.is_holding = True
    with calling(provider) as (ask, calls):

        def stop():
            eventually(lambda: provider.batches, 0.01)
            calls.stop(RunError("stopped"))

        threading.Thread(target=stop).start()
        with pytest.raises(RunError, match="stopped"):
            ask()
    provider.is_holding = False


def test_one_round_answers_all_at_half_the_price_and_leaves_no_file(provider, monkeypatch):
    monkeypatch.setenv("AZURE_KEY", "secret")
    with calling(provider, headers_env={"api-key": "AZURE_KEY"}) as (ask, calls):
        assert ask() == ANSWERS
        assert cost_of(calls) == pytest.approx(provider.bill)
    assert (len(provider.batches), provider.files, provider.requests) == (1, {}, [])
    assert (provider.headers[0]["api-key"], provider.headers[0].get("Authorization")) == ("secret", None)


@pytest.mark.parametrize("limit", ["MOST_REQUESTS", "MOST_BYTES", "the provider's queue"])
def test_a_round_that_is_too_large_is_split(provider, monkeypatch, limit):
    if limit.isupper():
        monkeypatch.setattr(batch_connection, limit, 4 if limit == "MOST_REQUESTS" else 1000)
    else:
        provider.most_requests = 4
    with calling(provider) as (ask, _):
        assert ask() == ANSWERS
    assert len(provider.batches) >= 3
    assert (len(provider.billed), provider.files) == (10, {})


def test_each_kind_of_failed_request_is_treated_as_a_live_one(provider):
    failures = {"Question 1": [error(500)], "Question 2": [error(400, code="content_filter")] * 9}
    failures["Question 3"] = [error(400, "No.")] * 9

    def write(body):
        if "max_tokens" in body:
            return error(400, "Use max_completion_tokens.", param="max_tokens")
        text = body["messages"][-1]["content"]
        return failures[text].pop() if failures.get(text) else text.upper()

    provider.write, provider.expires = write, lambda number: number == 11
    with calling(provider) as (ask, _):
        assert ask() == [*ANSWERS[:2], "refused", None, *ANSWERS[4:]]
    assert (len(provider.batches), len(provider.billed)) == (3, 8)


def test_a_batch_whose_creation_seemed_to_fail_is_not_made_twice(provider):
    provider.drops_creations = 1
    with calling(provider) as (ask, _):
        assert ask() == ANSWERS
    assert len(provider.batches) == 1


@pytest.mark.parametrize("forgets", ["", "batch_id = null", "batch_id = null, input_file_id = null"])
def test_the_next_run_collects_a_batch_and_reports_its_cost(provider, forgets):
    abandon_a_batch(provider)
    if forgets:
        with open_store(Path("store.duckdb")) as store:
            store.execute(f"update provider_batches set {forgets}")
    with calling(provider) as (ask, calls):
        assert ask() == ANSWERS
        assert cost_of(calls) == pytest.approx(provider.bill)
        (usage,) = calls.usages.values()
    assert (usage.made.calls, usage.cached.calls) == (10, 0)
    assert (len(provider.batches), provider.files) == (1, {})


def test_a_batch_that_was_left_under_other_settings_is_pointed_out(provider):
    abandon_a_batch(provider)
    with calling(provider, reasoning_effort="low") as (ask, calls):
        ask()
        (note,) = calls.notes()
    assert f"left the batch {next(iter(provider.batches))} for any" in note
    with calling(provider) as (_, calls):
        assert (calls.notes(), provider.files) == ([], {})


def test_a_setting_that_the_provider_rejects_stops_the_run_with_its_reason(provider):
    provider.write = lambda body: error(400, "No such effort.", param="reasoning_effort")
    with calling(provider) as (ask, _), pytest.raises(RunError, match="never answered") as raised:
        ask()
    assert "No such effort." in str(vars(raised.value))
    assert (len(provider.batches), provider.files) == (2, {})


def test_calls_that_alone_are_rejected_or_always_expire_are_lost_and_the_run_goes_on(provider):
    provider.write = lambda body: "OK" if "OK" in body["messages"][-1]["content"] else error(400, "No.")
    with calling(provider) as (ask, calls):
        assert ask() == [None] * 10
        provider.expires = lambda _: True
        assert ask(["Later"]) == [None]
        assert "before the batch expired" in " ".join(calls.notes())


def test_going_live_cancels_the_batch_and_keeps_what_it_had_answered(provider):
    abandon_a_batch(provider)
    with calling(provider, batch=False) as (ask, calls):
        assert ask() == ANSWERS
        assert cost_of(calls) == pytest.approx(provider.bill)
    assert (len(provider.requests), len(provider.billed), provider.files) == (5, 10, {})


def test_a_batch_that_is_cancelled_at_the_provider_stops_the_run_and_loses_nothing(provider):
    provider.is_holding = True
    threading.Thread(
        target=lambda: provider.end(*eventually(lambda: [*provider.batches.values()], 0.01), "cancelled")
    ).start()
    with calling(provider) as (ask, _), pytest.raises(RunError, match="was cancelled"):
        ask()
    provider.is_holding = False
    with calling(provider) as (ask, _):
        assert ask() == ANSWERS
    assert (len(provider.billed), provider.files) == (10, {})


def always(status):
    async def refuse(_):
        return error(status)

    return refuse


@pytest.mark.parametrize("handler", ["_retrieve", "_content"])
def test_a_batch_that_cannot_be_found_is_not_paid_for_again(provider, handler):
    provider.overrides[handler] = always(404)
    with calling(provider) as (ask, _), pytest.raises(RunError, match="may have billed it"):
        ask()
    provider.overrides.clear()
    with calling(provider) as (ask, _):
        assert ask() == ANSWERS
    assert (len(provider.batches), len(provider.billed)) == (1, 10)


def test_a_batch_that_ends_without_its_answers_is_not_paid_for_again(provider):
    provider.end = lambda batch, status: batch.update(status=status)
    with calling(provider) as (ask, _), pytest.raises(RunError, match="answers missing"):
        ask()
    assert len(provider.batches) == 1


def test_a_file_that_may_not_be_deleted_is_named_and_blocks_nothing(provider):
    provider.overrides["_delete"], progress, said = always(403), Progress(), []
    progress.say = said.append
    for questions in (QUESTIONS[:5], QUESTIONS):
        with calling(provider, progress=progress) as (ask, _):
            assert ask(questions) == ANSWERS[: len(questions)]
    assert all(any(f"refused to delete {file}," in line for line in said) for file in provider.files)
    assert (len(provider.files), len(provider.billed)) == (4, 10)


@pytest.mark.parametrize("counts", [None, {"total": None, "completed": None, "failed": None}])
def test_a_batch_may_have_no_counts(provider, counts):
    async def without_counts(request):
        provider.batches[request.match_info["id"]]["request_counts"] = counts

    provider.overrides["_retrieve"] = without_counts
    with calling(provider) as (ask, _):
        assert ask() == ANSWERS


@pytest.mark.parametrize(
    "body",
    [{"error": {"code": "token_limit_exceeded"}}, {"errors": {"data": [{"code": "token_limit_exceeded"}]}}],
)
def test_a_batch_that_is_refused_for_its_size_is_split(provider, body):
    async def refuse_large(request):
        lines = provider.files[(await request.json())["input_file_id"]][1].splitlines()
        return web.json_response(body, status=400) if len(lines) > 4 else None

    provider.overrides["_create"] = refuse_large
    with calling(provider) as (ask, _):
        assert ask() == ANSWERS
    assert (len(provider.billed), provider.files) == (10, {})


def test_the_provider_is_asked_to_keep_no_call_and_to_let_the_files_expire(provider):
    with calling(provider) as (ask, _):
        ask()
    assert provider.uploads[0]["expires_after[seconds]"] == "1209600"
    assert [batch["output_expires_after"]["seconds"] for batch in provider.batches.values()] == [1209600]
    assert all('"store": false' in body for body in provider.billed)


def test_a_provider_that_knows_neither_expiry_nor_store_still_answers(provider):
    async def refuse_expiry(request):
        fields = await (request.post() if request.path.endswith("files") else request.json())
        return error(400) if any("expires_after" in name for name in fields) else None

    def validate(batch, status, end=provider.end):
        if b'"store"' not in provider.files[batch["input_file_id"]][1]:
            return end(batch, status)
        return batch.update(status="failed", errors={"data": [{"message": "Unknown field: store"}]})

    provider.overrides, provider.end = {"_upload": refuse_expiry, "_create": refuse_expiry}, validate
    with calling(provider) as (ask, _):
        assert ask() == ANSWERS
    assert (len(provider.billed), provider.files) == (10, {})


def test_the_cap_on_cost_holds(provider):
    with calling(provider, BudgetSettings(max_cost=0.001)) as (ask, _), pytest.raises(BudgetReached):
        ask()
    assert 0.0006 < provider.bill <= 0.001


def test_a_server_with_no_batch_api_is_named_and_can_be_used_live_afterwards():
    with Loopback(lambda _: "Hello") as server:
        with calling(server) as (ask, _), pytest.raises(RunError, match="remove batch = true"):
            ask()
        with calling(server, batch=False) as (ask, _):
            assert ask() == ["Hello"] * 10


def test_a_conversations_long_prompts_go_in_turn_and_so_hit_the_providers_cache(provider):
    provider.seconds = 0.05
    prompts = [f"{chat} " + "word " * length for chat in "abcd" for length in (1000, 1100, 1200)]
    with calling(provider, batch=False) as (ask, calls):
        ask(prompts, about=lambda text: text[0])
        assert cost_of(calls) == pytest.approx(provider.bill)
    assert provider.cached_tokens > 0.6 * provider.prompt_tokens
    assert provider.most_in_flight == 4
