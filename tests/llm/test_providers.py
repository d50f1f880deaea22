"""What particular providers send and need, against a real server on loopback."""

import asyncio
import json
import ssl
import subprocess
from pathlib import Path

import pytest
from aiohttp import web
from pydantic import ValidationError

from tests.llm.test_endpoint import ask_in_waves, question, waits  # noqa: F401
from tests.loopback import Loopback, completion, error
from walkaway.conversations.agent import Agent
from walkaway.core.errors import InputError, RunError
from walkaway.core.settings.agents import AgentSettings
from walkaway.core.settings.models import ModelSettings
from walkaway.llm.cache import read_replies, write_replies
from walkaway.llm.calls import CallFailed, Reply, Request
from walkaway.llm.caps import RAISED, whole_reply
from walkaway.llm.dialect import Adaptation
from walkaway.llm.endpoint import Endpoint
from walkaway.llm.function_model import LEFT
from walkaway.llm.prices import NO_WRITE_PRICE
from walkaway.store.database import open_store


def ask(*responses, **settings):
    """The last response repeats. One that is a function is made anew each time."""

    def respond(_):
        response = responses[min(len(server.requests), len(responses)) - 1]
        return response() if callable(response) else response

    with Loopback(respond) as server:
        return ask_in_waves(server.base_url, [question(max_tokens=20, temperature=1)], **settings)[0], server


def through_openrouter(status, raw):
    body = {
        "error": {"message": "Provider returned error", "code": status, "metadata": {"raw": json.dumps(raw)}}
    }
    return lambda: web.json_response(body, status=status)


@pytest.mark.parametrize(
    ("completion_tokens", "total", "billed"), [(5, 905, 805), (805, 905, 805), (5, 0, 5)]
)
def test_reasoning_is_billed_once_wherever_it_is_counted(completion_tokens, total, billed):
    usage = {"prompt_tokens": 100, "completion_tokens": completion_tokens, "total_tokens": total}
    assert ask({**completion("No."), "usage": usage})[0].completion_tokens == billed


def test_a_400_for_the_token_cap_is_a_reply_that_was_cut():
    said = "Could not finish the message because max_tokens or model output limit was reached. Try a higher max_tokens."
    reply, server = ask(error(400, said))
    assert (reply, len(server.requests)) == (Reply(finish_reason="length"), 1)


@pytest.mark.parametrize("choice", [{}, {"message": {"content": "Well"}}])
def test_geminis_filter_is_a_refusal(choice):
    reply, server = ask({"choices": [{**choice, "finish_reason": "content_filter: PROHIBITED_CONTENT"}]})
    assert (reply.status, reply.content, len(server.requests)) == ("refused", None, 1)


def test_a_cached_reply_is_read_under_todays_rules():
    with open_store(Path("store.duckdb")) as store:
        write_replies(
            store, {"key": ("model", Reply(content="Well", finish_reason="content_filter: SPII"))}, ()
        )
        assert read_replies(store, ["key"])["key"].status == "refused"


def test_the_cause_behind_openrouters_error_is_read():
    too_long = through_openrouter(400, {"error": {"message": "prompt is too long: 9 tokens > 8 maximum"}})
    assert ask(too_long)[0].status == "too_long"
    _, server = ask(
        through_openrouter(400, {"error": {"message": "Unsupported.", "param": "temperature"}}), "Fine"
    )
    assert "temperature" not in server.requests[-1]
    stop, _ = ask(through_openrouter(429, {"error": {"code": "insufficient_quota", "message": "Top up."}}))
    assert "Top up." in stop.detail


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_the_wait_in_geminis_body_is_obeyed(waits, is_wrapped):  # noqa: F811
    body = [{"error": {"code": 429, "message": "Slow down.", "details": [{"retryDelay": "37.5s"}]}}]
    reply, _ = ask(
        through_openrouter(429, body) if is_wrapped else web.json_response(body, status=429), "Fine"
    )
    assert reply.content == "Fine"
    assert 37.5 < waits[0] <= 38


@pytest.mark.parametrize("status", [400, 429])
def test_litellms_spent_budget_stops_the_run(status):
    stop, server = ask(error(status, "Current cost: 10.1", type="budget_exceeded"))
    assert isinstance(stop, RunError)
    assert ("quota is used up" in str(stop), len(server.requests)) == (True, 1)


def test_options_are_sent_and_a_secret_header_is_never_shown(monkeypatch):
    options = {
        "reasoning_effort": "low",
        "extra_body": {"chat_template_kwargs": {"enable_thinking": False}},
        "headers": {"X-Title": "shop"},
        "headers_env": {"api-key": "AZURE_KEY"},
        "query": {"api-version": "2024-10-21"},
    }
    missing, _ = ask("Fine", **options)
    assert isinstance(missing, InputError)
    assert "AZURE_KEY" in str(missing)
    monkeypatch.setenv("AZURE_KEY", "made-up-secret")
    stop, server = ask(error(401, "made-up-secret is wrong"), **options)
    (body,), (headers,) = server.requests, server.headers
    assert (body["reasoning_effort"], body["chat_template_kwargs"]) == ("low", {"enable_thinking": False})
    assert (headers["X-Title"], headers["api-key"], headers.get("Authorization")) == (
        "shop",
        "made-up-secret",
        None,
    )
    assert server.queries == [{"api-version": "2024-10-21"}]
    assert stop.detail == "[key] is wrong"


def test_only_options_that_can_change_a_reply_change_its_key():
    def identity(**options):
        return Endpoint(ModelSettings(base_url="http://127.0.0.1:1/v1", model="m", **options)).identity

    same = {
        identity(),
        identity(extra_body={}),
        identity(batch=True),
        identity(headers_env={"api-key": "KEY"}),
    }
    assert same == {'["http://127.0.0.1:1/v1", "m", ""]'}
    assert len({identity(), identity(reasoning_effort="low"), identity(extra_body={"top_k": 1})}) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"headers": {"Authorization": "Bearer made-up"}}, "headers_env"),
        ({"query": {"key": "made-up"}}, "headers_env"),
        ({"headers": {"X-Title": "a\r\nHost: made-up"}}, "pattern"),
        ({"extra_body": {"max_tokens": 5}}, "sets max_tokens itself"),
        ({"cached_input_price": 1}, "needs an input_price"),
    ],
)
def test_unsound_options_are_refused_without_their_values(options, message):
    with pytest.raises(ValidationError, match=message) as refusal:
        ModelSettings(base_url="http://127.0.0.1:1/v1", model="m", **options)
    assert "made-up" not in str(refusal.value)


def test_a_loopback_endpoint_may_have_its_own_certificate_authority(monkeypatch):
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out own.pem -subj /CN=own -addext"
    subprocess.run([*make.split(), "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain("own.pem", "key.pem")
    with Loopback(lambda _: "Fine", tls) as server:
        assert isinstance(ask_in_waves(server.base_url, [question()], retries=0)[0], RunError)
        monkeypatch.setenv("SSL_CERT_FILE", str(Path("own.pem").resolve()))
        assert ask_in_waves(server.base_url, [question()])[0].content == "Fine"


def with_endpoint(server, work, **settings):
    async def run():
        model = Endpoint(ModelSettings(base_url=server.base_url, model="any", **settings))
        try:
            return await work(model)
        finally:
            await model.close()

    return asyncio.run(run())


def agent_says(server, tools=(), **settings):
    def act(model):
        agent = Agent(model, AgentSettings(model="any", **settings))
        return agent.act([{"role": "user", "content": "Hi"}], {}, 0, model.complete, tools)

    return with_endpoint(server, act)


def cut_below(cap, **message):
    return lambda body: (
        "That is $40." if body["max_tokens"] >= cap else completion("That is $4", "length", **message)
    )


TOOLS = [{"type": "function", "function": {"name": "look_up", "parameters": {"type": "object"}}}]
CALL = {"id": "call_1", "type": "function", "function": {"name": "look_up", "arguments": "{}"}}


@pytest.mark.parametrize(
    ("message", "settings"), [({}, {}), ({}, {"max_tokens": 400}), ({"tool_calls": [CALL]}, {"tools": TOOLS})]
)
def test_an_agents_reply_that_was_cut_is_asked_for_again(message, settings):
    with Loopback(cut_below(1600, **message)) as server:
        assert agent_says(server, **settings) == "That is $40."
    assert [body["max_tokens"] for body in server.requests] == [400, 1600]


def test_an_agents_reply_that_stays_cut_is_lost_unless_its_own_cap_cut_a_long_one():
    with Loopback(cut_below(10**6)) as server:
        assert agent_says(server, max_tokens=4) == "That is $4"
        with pytest.raises(CallFailed):
            agent_says(server)


def test_a_cap_that_worked_is_used_for_the_calls_that_wait():
    def ask_all(model):
        requests = [question(f"Number {number}?", max_tokens=200) for number in range(200)]
        return asyncio.gather(*(whole_reply(model.complete, request, False) for request in requests))

    with Loopback(cut_below(1024)) as server:
        replies = with_endpoint(server, ask_all, concurrency=2)
    assert {reply.content for reply in replies} == {"That is $40."}
    assert sum(body["max_tokens"] == 200 for body in server.requests) < 30
    assert RAISED in replies[-1].notes


def test_a_raised_cap_gives_way_to_a_long_prompt():
    def respond(body):
        if body["messages"][0]["content"] == "Long":
            return "Fine" if body["max_tokens"] == 200 else error(400, code="context_length_exceeded")
        return cut_below(1024)(body)

    waves = [question(max_tokens=200)], [question(max_tokens=1024)], [question("Long", max_tokens=200)]
    with Loopback(respond) as server:
        assert ask_in_waves(server.base_url, *waves)[-1].content == "Fine"
    assert [body["max_tokens"] for body in server.requests] == [200, 1024, 1024, 200]


@pytest.mark.parametrize("reason", ["insufficient_system_resource", "aborted", "never_heard_of"])
def test_a_reply_is_whole_only_for_a_known_reason(reason):
    assert ask(completion("Yes, I", reason), "Yes, I might.")[0].content == "Yes, I might."
    assert reason in str(ask(completion("Yes, I", reason))[0])
    stored = {
        reason: ("model", Reply(content="Yes, I", finish_reason=reason)) for reason in (reason, "eos", LEFT)
    }
    with open_store(Path("store.duckdb")) as store:
        write_replies(store, stored, ())
        assert read_replies(store, list(stored)).keys() == {"eos", LEFT}


@pytest.mark.parametrize(("price", "cost"), [(None, 200 + 150 + 1500 + 80), (4, 200 + 150 + 2400 + 80)])
def test_tokens_written_to_the_providers_cache_are_priced(price, cost):
    details = {"cached_tokens": 300, "cache_write_tokens": 600}
    usage = {"prompt_tokens": 1000, "completion_tokens": 10, "prompt_tokens_details": details}
    reply, _ = ask({**completion("No."), "usage": usage})
    given = {"input_price": 2, "output_price": 8, "cached_input_price": 0.5, "cache_write_price": price}
    prices = Endpoint(ModelSettings(base_url="http://127.0.0.1", model="any", **given)).prices
    assert prices.of_reply(question(), reply) == pytest.approx(cost / 1e6)
    assert prices.caveats(reply) == ([] if price else [NO_WRITE_PRICE])


@pytest.mark.parametrize("said", ['Unknown name "store": Cannot find field.', "Bad input"])
def test_store_is_left_out_only_where_it_is_refused(said):
    with Loopback(lambda body: error(400, said) if "store" in body else "Fine") as server:
        replies = ask_in_waves(server.base_url, [question()], [question()])
        assert [body.get("store") for body in server.requests] == [False, None, None]
        assert [reply.notes for reply in replies] == [[Adaptation.NO_STORE.value]] * 2
        (stop,) = ask_in_waves(server.base_url, [question()], extra_body={"store": True})
        assert isinstance(stop, RunError)


def test_reasoning_is_turned_off_for_tools_where_the_endpoint_asks_for_that():
    def respond(body):
        if "tools" in body and body.get("reasoning_effort") != "none":
            said = "Function tools with reasoning_effort are not supported for this model in /v1/chat/completions."
            return error(400, said, param="reasoning_effort")
        return "Fine"

    with Loopback(respond) as server:
        replies = ask_in_waves(server.base_url, [question(tools=TOOLS)], [question()], reasoning_effort="low")
    assert [reply.notes for reply in replies] == [[Adaptation.NO_REASONING.value], []]
    assert [body["reasoning_effort"] for body in server.requests] == ["low", "none", "low"]


def test_reasoning_goes_back_to_an_endpoint_that_wants_it_in_its_own_conversation_only():
    def respond(body):
        own = [message for message in body["messages"] if message["role"] == "assistant"]
        if not all("reasoning_content" in message for message in own):
            return error(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
        if own:
            return completion("It is on its way.", reasoning_content="Found.")
        return completion("One moment.", "tool_calls", reasoning_content="Look it up.", tool_calls=[CALL])

    def conversation(opening):
        return (
            {"role": "user", "content": opening},
            {"role": "assistant", "content": "", "tool_calls": [CALL]},
            {"role": "tool", "content": "Sent", "tool_call_id": "call_1"},
            {"role": "assistant", "content": "It is on its way."},
            {"role": "user", "content": "Thanks"},
        )

    chats = [*(conversation("Where is it?")[:end] for end in (1, 3, 5)), conversation("Someone else")]
    with Loopback(respond) as server:
        ask_in_waves(server.base_url, *([Request(chat, tools=TOOLS)] for chat in chats))
    sent = [
        [message["reasoning_content"] for message in body["messages"][1::2]] for body in server.requests[-2:]
    ]
    assert sent == [["Look it up.", "Found."], ["", ""]]
