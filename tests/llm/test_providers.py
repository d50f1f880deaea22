"""What particular providers send and need, against a real server on loopback."""

import json
import ssl
import subprocess
from pathlib import Path

import pytest
from aiohttp import web
from pydantic import ValidationError

from tests.llm.test_endpoint import ask_in_waves, question, waits  # noqa: F401
from tests.loopback import Loopback, completion, error
from walkaway.core.errors import InputError, RunError
from walkaway.core.settings.models import ModelSettings
from walkaway.llm.cache import read_replies, write_replies
from walkaway.llm.calls import Reply
from walkaway.llm.endpoint import Endpoint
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
