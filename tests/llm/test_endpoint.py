"""An Endpoint against a real server on loopback that misbehaves in each known way."""

import asyncio
import json
import logging
import socket
import time
import traceback
from email.utils import formatdate

import pytest
from aiohttp import web

from tests.loopback import DROP, TRICKLE, Loopback, completion, error
from walkaway.core.errors import InputError, RunError
from walkaway.core.settings.models import ModelSettings
from walkaway.llm import endpoint, health
from walkaway.llm.calls import CallFailed, Reply, Request
from walkaway.llm.completions import ONLY_REASONING, SILENT_CUT
from walkaway.llm.dialect import Adaptation
from walkaway.llm.pool import open_model

SCHEMA = {"type": "object", "properties": {"stage": {"type": "string"}}, "additionalProperties": False}
KEY = "sk-made-up-for-this-test"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The back-offs asked for, none of which is waited out."""
    asked = []

    async def sleep(self, seconds):
        asked.append(seconds)
        await asyncio.sleep(0)

    monkeypatch.setattr(health.Health, "sleep", sleep)
    return asked


def question(text="Shall I book it?", **options):
    return Request(messages=({"role": "user", "content": text},), **options)


def text_of(body):
    return body["messages"][-1]["content"]


def ask_in_waves(base_url, *waves, **settings):
    """Each wave's requests start at once. Gives a reply or an exception for every request."""

    async def run():
        model = open_model(ModelSettings(base_url=base_url, model="some-model", **settings))
        results = []
        for wave in waves:
            results += await asyncio.gather(*map(model.complete, wave), return_exceptions=True)
        await model.close()
        return results

    return asyncio.run(run())


def ask(server, request=None, **settings):
    return ask_in_waves(server.base_url, [request or question()], **settings)[0]


def in_turn(*replies):
    remaining = iter(replies)
    return lambda body: next(remaining)


def test_a_request_is_sent_as_given_and_its_reply_is_read():
    with Loopback(lambda body: completion("Yes please", model="served", prompt_tokens=9)) as server:
        reply = ask(server, question(temperature=0, max_tokens=20, seed=0, profile={"age": 54}, draw=1))
    assert reply == Reply("answered", "Yes please", None, "stop", "served", 9, 2)
    messages = [{"role": "user", "content": "Shall I book it?"}]
    assert server.requests == [
        {
            "model": "some-model",
            "messages": messages,
            "temperature": 0,
            "max_tokens": 20,
            "seed": 0,
            "store": False,
        }
    ]


def test_identity_is_address_name_and_revision():
    def identity(**changes):
        return open_model(
            ModelSettings(**{"base_url": "http://127.0.0.1/v1", "model": "a"} | changes)
        ).identity

    others = {identity(base_url="http://127.0.0.1/v2"), identity(model="b"), identity(revision="2")}
    assert len(others | {identity()}) == 4
    assert identity(concurrency=3, api_key_env="SOME_KEY") == identity()


def test_a_closed_endpoint_works_again_on_another_event_loop():
    async def use(model):
        replies = await asyncio.gather(*(model.complete(question()) for _ in range(20)))
        await model.close()
        return {reply.content for reply in replies}

    with Loopback(lambda body: "Fine") as server:
        model = open_model(ModelSettings(base_url=server.base_url, model="a", concurrency=2))
        assert asyncio.run(use(model)) == asyncio.run(use(model)) == {"Fine"}


class TestReplies:
    @pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
    def test_reasoning_is_never_the_content(self, field):
        with Loopback(lambda body: completion(None, "length", **{field: "I should refuse"})) as server:
            reply = ask(server)
        assert (reply.content, reply.reasoning, reply.notes) == (None, "I should refuse", [ONLY_REASONING])

    def test_only_text_parts_are_content(self):
        parts = [{"type": "thinking", "thinking": "Hmm"}, {"type": "text", "text": "No"}]
        with Loopback(lambda body: completion(parts)) as server:
            assert ask(server).content == "No"

    def test_half_an_emoji_is_sent_and_comes_back_storable(self):
        with Loopback(text_of) as server:
            assert ask(server, question("Nice \ud83d")).content == "Nice \ufffd"

    @pytest.mark.parametrize(
        "respond",
        [
            lambda body: error(400, "The response was filtered.", code="content_filter"),
            lambda body: error(403, "Your input was flagged by moderation."),
            lambda body: completion(None, refusal="I cannot help with that."),
            lambda body: completion("I was about to", "content_filter"),
        ],
    )
    def test_a_refusal_is_final(self, respond):
        with Loopback(respond) as server:
            reply = ask(server, question(json_schema=SCHEMA))
        assert (reply.status, reply.content, len(server.requests)) == ("refused", None, 1)

    @pytest.mark.parametrize(
        ("status", "message"),
        [
            (400, "This model's maximum context length is 8192 tokens. However, you requested 9000."),
            (400, "Your input exceeds the context window of this model."),
            (400, "'max_tokens' is too large: 20. This model's maximum context length is 4096 tokens."),
            (400, "The decoder prompt (length 5000) is longer than the maximum model length of 4096."),
            (400, "request (6030 tokens) exceeds the available context size (4096 tokens)"),
            (500, "Context size has been exceeded."),
            (400, "prompt is too long: 210000 tokens > 200000 maximum"),
            (413, "Request Entity Too Large"),
        ],
    )
    def test_a_prompt_past_the_context_is_too_long(self, status, message):
        with Loopback(lambda body: error(status, message)) as server:
            assert ask(server, question(max_tokens=20)).status == "too_long"
        assert len(server.requests) == 1

    @pytest.mark.parametrize(
        ("prompt", "prompt_tokens", "notes"),
        [
            ("I would like to know more. " * 500, 1024, [SILENT_CUT]),
            ("我想了解一下这个课程的价格。" * 500, 1024, [SILENT_CUT]),
            ("I would like to know more. " * 500, 3500, []),
            ("我想了解一下这个课程的价格。" * 500, 3500, []),
            ("มีโปรโมชั่นอะไรบ้าง" * 300, 1500, []),
            ("Hello" + " " * 9000 + "=" * 9000, 300, []),
            ("I would like to know more. " * 500, 0, []),
        ],
        ids=["cut", "cut Chinese", "whole", "whole Chinese", "whole Thai", "padding", "uncounted"],
    )
    def test_a_silent_cut_is_noted(self, prompt, prompt_tokens, notes):
        with Loopback(lambda body: completion("Fine", prompt_tokens=prompt_tokens)) as server:
            assert ask(server, question(prompt)).notes == notes


class TestAdaptations:
    @pytest.mark.parametrize(
        ("refused", "tried", "adaptation"),
        [
            (["json_schema"], ["json_schema", "json_object", "json_object"], Adaptation.NO_SCHEMA),
            (
                ["json_schema", "json_object"],
                ["json_schema", "json_object", None, None],
                Adaptation.NO_FORMAT,
            ),
        ],
    )
    @pytest.mark.parametrize(
        ("status", "message"),
        [(400, "This response_format type is unavailable"), (422, "Bad input"), (500, "No json_schema here")],
    )
    def test_the_format_steps_down_and_stays_there(self, refused, tried, adaptation, status, message):
        def format_of(body):
            return body.get("response_format", {}).get("type")

        with Loopback(lambda body: error(status, message) if format_of(body) in refused else "{}") as server:
            request = question(json_schema=SCHEMA)
            replies = ask_in_waves(server.base_url, [request], [request], [question()])
        assert [format_of(body) for body in server.requests] == [*tried, None]
        assert [reply.notes for reply in replies] == [[adaptation.value], [adaptation.value], []]

    def test_many_calls_in_flight_adapt_no_further_than_needed(self):
        async def respond(body):
            await asyncio.sleep(0.001)
            if "max_tokens" in body:
                return error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
            if "temperature" in body:
                return error(400, "Only the default (1) value is supported.", param="temperature")
            if "seed" in body:
                problem = {"loc": ["body", "seed"], "msg": "Extra inputs are not permitted", "input": body}
                return web.json_response({"detail": [problem]}, status=422)
            return error(400, "No.") if body["response_format"]["type"] == "json_schema" else "{}"

        request = question(temperature=0.8, seed=1, max_tokens=20, json_schema=SCHEMA)
        with Loopback(respond) as server:
            replies = ask_in_waves(server.base_url, [request] * 100, concurrency=8, retries=0)
        expected = {Adaptation[name] for name in ("NO_SCHEMA", "NO_TEMPERATURE", "NO_SEED", "RENAMED_CAP")}
        assert all({Adaptation(note) for note in reply.notes} == expected for reply in replies)
        assert server.requests[-1]["max_completion_tokens"] == 20
        assert len(server.requests) <= 100 + 8 * len(expected)

    def test_one_bad_request_changes_no_other(self):
        def respond(body):
            return error(400, "Cannot read 'temperature'") if text_of(body) == "bad" else "{}"

        good, bad = (question(text, temperature=0.8, json_schema=SCHEMA) for text in ("good", "bad"))
        with Loopback(respond) as server:
            _, failure, reply = ask_in_waves(server.base_url, [good], [bad], [good])
        assert isinstance(failure, CallFailed)
        assert reply.notes == []
        assert server.requests[-1] == server.requests[0]

    def test_a_cap_that_is_too_high_is_not_taken_off(self):
        too_high = error(400, "max_tokens is too large: 9000.", param="max_tokens")
        with Loopback(in_turn("Fine", too_high)) as server:
            _, failure = ask_in_waves(server.base_url, [question()], [question(max_tokens=9000)])
        assert isinstance(failure, CallFailed)
        assert len(server.requests) == 2

    def test_echoed_customer_words_are_not_read_as_the_cause(self):
        said = "Why was my card flagged? Your prompt is too long."
        with Loopback(in_turn(error(500, f"Failed on: {said}"), "Fine")) as server:
            assert ask(server, question(said)).content == "Fine"


class TestLastingFaults:
    @pytest.mark.parametrize(
        ("respond", "cause"),
        [
            (lambda body: error(429, type="insufficient_quota"), "quota"),
            (lambda body: error(429, code="insufficient_quota"), "quota"),
            (lambda body: error(200, code="insufficient_quota"), "quota"),
            (lambda body: error(200, code=401), "key"),
            (lambda body: error(401), "key"),
            (lambda body: error(403), "denies"),
            (lambda body: error(404), "no such model"),
            (lambda body: error(307, headers={"Location": "/v1/chat/completions"}), "redirects"),
            (lambda body: error(429, headers={"Retry-After": "3600"}), "60 minutes"),
        ],
    )
    def test_they_stop_this_call_and_all_later_ones(self, respond, cause):
        with Loopback(respond) as server:
            failures = ask_in_waves(server.base_url, [question()] * 50, [question()], concurrency=1)
        assert all(isinstance(failure, RunError) and cause in str(failure) for failure in failures)
        assert len(server.requests) == 1

    def test_an_answer_on_its_way_is_kept(self):
        slow_arrived, stopped = asyncio.Event(), asyncio.Event()

        async def respond(body):
            if text_of(body) == "slow":
                slow_arrived.set()
                await stopped.wait()
                await asyncio.sleep(0.02)
                return "Fine"
            await slow_arrived.wait()
            stopped.set()
            return error(401)

        with Loopback(respond) as server:
            reply, failure = ask_in_waves(server.base_url, [question("slow"), question()])
        assert reply.content == "Fine"
        assert isinstance(failure, RunError)


class TestPassingFaults:
    @pytest.mark.parametrize(
        "fault",
        [
            lambda: error(429, "You exceeded your current quota of requests per minute."),
            lambda: error(408),
            lambda: error(500),
            lambda: web.Response(status=502, text="<html>Bad gateway</html>"),
            lambda: DROP,
            lambda: TRICKLE,
            lambda: error(200, "Provider is overloaded"),
            lambda: web.Response(text="<html>Sign in</html>", content_type="text/html"),
            lambda: web.Response(text=json.dumps(completion("Cut"))[:-20], content_type="application/json"),
            lambda: web.Response(body=b"\xff\xfe", headers={"Content-Encoding": "gzip"}),
            lambda: web.json_response(None),
            lambda: {"choices": []},
            lambda: {"choices": [{"message": None}]},
            lambda: completion("Half an ans", "error"),
        ],
    )
    def test_they_are_tried_again(self, fault):
        faults = [fault()]
        with Loopback(lambda body: faults.pop() if faults else "Fine") as server:
            assert ask(server, timeout=0.5).content == "Fine"
        assert not faults

    def test_backoff_doubles_with_jitter_until_the_call_fails(self, waits):
        with Loopback(lambda body: error(500) if text_of(body) == "bad" else "Fine") as server:
            _, failure = ask_in_waves(server.base_url, [question()], [question("bad")], retries=4)
        assert isinstance(failure, CallFailed)
        assert len(server.requests) == 1 + 5
        assert all(most / 2 <= wait < most for wait, most in zip(waits, (0.5, 1, 2, 4), strict=True))

    @pytest.mark.parametrize(
        "headers",
        [
            lambda: {"Retry-After": "90"},
            lambda: {"Retry-After-Ms": "90000"},
            lambda: {"Retry-After": formatdate(time.time() + 90, usegmt=True)},
        ],
    )
    def test_retry_after_is_obeyed(self, headers, waits):
        with Loopback(lambda body: "Fine" if waits else error(429, headers=headers())) as server:
            assert ask(server).content == "Fine"
        assert waits == [pytest.approx(90, abs=5)]

    @pytest.mark.parametrize("concurrency", [3, 150])
    def test_concurrency_is_reached_and_never_passed(self, concurrency):
        full = asyncio.Event()

        async def respond(body):
            if server.in_flight == concurrency:
                full.set()
            await full.wait()
            return "Fine"

        with Loopback(respond) as server:
            ask_in_waves(server.base_url, [question()] * 200, concurrency=concurrency, timeout=20, retries=0)
        assert server.most_in_flight == concurrency

    def test_concurrency_is_lowered_and_then_restored(self):
        in_flight = {"strained": [], "after": [], "recovered": []}

        async def respond(body):
            in_flight[text_of(body)].append(server.in_flight)
            await asyncio.sleep(0.02 if text_of(body) == "recovered" else 0.002)
            return error(429) if text_of(body) == "strained" else "Fine"

        waves = [[question("after")], [question("strained")], [question("after")] * 3]
        with Loopback(respond) as server:
            ask_in_waves(server.base_url, *waves, [question("recovered")] * 80, concurrency=4)
        assert max(in_flight["after"]) == 1
        assert max(in_flight["recovered"]) == 4


class TestAnEndpointThatIsDown:
    def test_nothing_listening_stops_the_run(self):
        with socket.socket() as unheard:
            unheard.bind(("127.0.0.1", 0))
            failures = ask_in_waves(f"http://127.0.0.1:{unheard.getsockname()[1]}/v1", [question()] * 500)
        assert all(isinstance(failure, RunError) and "never answered" in str(failure) for failure in failures)

    @pytest.mark.parametrize("status", [400, 503])
    def test_going_down_midway_stops_the_run(self, status):
        with Loopback(lambda body: "Fine" if len(server.requests) <= 20 else error(status)) as server:
            results = ask_in_waves(server.base_url, [question()] * 20, [question()] * 1000, concurrency=4)
        assert sum(isinstance(result, Reply) for result in results) == 20
        assert sum(isinstance(result, RunError) for result in results) > 950
        assert len(server.requests) < 300

    def test_hanging_stops_the_run_before_the_retries_are_spent(self, monkeypatch):
        monkeypatch.setattr(endpoint, "FIRST_BACKOFF", 0)
        monkeypatch.setattr(endpoint, "LEAST_PATIENCE", 0)
        with Loopback(lambda body: TRICKLE) as server:
            failures = ask_in_waves(server.base_url, [question()] * 50, concurrency=2, timeout=0.1)
        assert all(isinstance(failure, RunError) for failure in failures)
        assert len(server.requests) <= 3

    @pytest.mark.parametrize("status", [400, 500])
    def test_a_rerun_of_only_the_calls_that_failed_is_no_outage(self, status):
        with Loopback(lambda body: error(status) if text_of(body) == "bad" else "OK") as server:
            failures = ask_in_waves(server.base_url, [question("bad")] * 30, retries=1)
        assert all(isinstance(failure, CallFailed) for failure in failures)

    def test_rejecting_every_real_request_stops_the_run_in_the_end(self):
        with Loopback(lambda body: error(400) if text_of(body) == "bad" else "OK") as server:
            failures = ask_in_waves(server.base_url, [question("bad")] * 1000)
        assert sum(isinstance(failure, CallFailed) for failure in failures) < health.HOPELESS_LOSSES
        assert isinstance(failures[-1], RunError)


class TestSecrets:
    @pytest.mark.parametrize("value", [None, " ", "two\nlines", "clé"])
    def test_an_unusable_key_is_bad_input(self, value, monkeypatch):
        monkeypatch.delenv("SOME_KEY", raising=False)
        if value:
            monkeypatch.setenv("SOME_KEY", value)
        with Loopback(lambda body: "Fine") as server:
            model = open_model(ModelSettings(base_url=server.base_url, model="a", api_key_env="SOME_KEY"))
            with pytest.raises(InputError, match="SOME_KEY"):
                model.check_key("backbone")
            assert isinstance(ask(server, api_key_env="SOME_KEY"), InputError)
        assert server.requests == []

    @pytest.mark.parametrize(("variable", "authorization"), [(None, None), ("SOME_KEY", f"Bearer {KEY}")])
    def test_no_openai_variable_is_picked_up(self, variable, authorization, monkeypatch):
        monkeypatch.setenv("SOME_KEY", f"{KEY}\n")
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer ambient\nX-Team: ambient")
        with Loopback(lambda body: "Fine") as server, Loopback(lambda body: "Elsewhere") as other:
            monkeypatch.setenv("OPENAI_BASE_URL", other.base_url)
            monkeypatch.setenv("http_proxy", other.base_url.removesuffix("/v1"))
            assert ask(server, api_key_env=variable).content == "Fine"
        assert server.headers[0].get("Authorization") == authorization
        assert "ambient" not in str(server.headers)

    @pytest.mark.parametrize("status", [400, 401, 500])
    def test_errors_and_logs_hold_no_key_and_no_customer_text(self, status, monkeypatch, caplog):
        monkeypatch.setenv("SOME_KEY", KEY)
        caplog.set_level(logging.DEBUG)
        caplog.set_level(logging.DEBUG, "openai")
        with Loopback(lambda body: error(status, f"Bad {KEY} near 'Mrs Okafor'")) as server:
            failure = ask(server, question("I am Mrs Okafor"), api_key_env="SOME_KEY")
        shown = "".join(traceback.format_exception(failure)) + caplog.text
        assert KEY not in shown
        assert "Okafor" not in shown
        assert failure.detail == "Bad [key] near 'Mrs Okafor'"
