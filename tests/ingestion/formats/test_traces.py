"""Langfuse's and OpenTelemetry's traces, and Intercom's conversations, as they are really exported."""

import json
from pathlib import Path

import pytest

from tests.builders import at, counted, said, write_logs, write_table
from walkaway.core.errors import InputError

CHAT = [("customer", "Any lamps?"), ("agent", "Three."), ("customer", "Too few"), ("agent", "Sorry.")]
ASKED, ANSWERED, ASKED_AGAIN, ANSWERED_AGAIN = (
    {"role": "user" if side == "customer" else "assistant", "content": text} for side, text in CHAT
)


def traces(*exchanges, **fields):
    return [
        {"id": f"t{n}", "sessionId": "s", "timestamp": at(n), "input": asked, "output": answered, **fields}
        for n, (asked, answered) in enumerate(exchanges)
    ]


@pytest.mark.parametrize("write", [write_logs, write_table])
@pytest.mark.parametrize("has_root", [True, False])
def test_observations_give_one_exchange_a_trace_in_order(write, has_root):
    def spans(trace, minute, history, answer):
        steps = [
            ("SPAN", None, history[-1]["content"] * has_root, answer["content"] * has_root),
            ("RETRIEVER", "root", "lamp stock", "3 left"),
            ("GENERATION", "root", json.dumps(history), json.dumps(answer)),
        ]
        return [
            {"id": f"{trace}{n}", "trace_id": trace, "session_id": "s", "parent_observation_id": parent}
            | {"type": kind, "start_time": at(minute + n / 10), "input": asked, "output": answered}
            for n, (kind, parent, asked, answered) in enumerate(steps)
        ]

    found = spans("b", 0, [ASKED], ANSWERED) + spans("a", 5, [ASKED, ANSWERED, ASKED_AGAIN], ANSWERED_AGAIN)
    assert said(write("export", [found[n] for n in (4, 2, 5, 0, 3, 1)])) == CHAT


OPENAI_LOOP = [
    {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
    {"role": "tool", "content": "3"},
]
ANTHROPIC_LOOP = [
    {
        "role": "assistant",
        "content": [{"type": "thinking", "thinking": "Look"}, {"type": "tool_use", "input": {}}],
    },
    {"role": "user", "content": [{"type": "tool_result", "content": [{"type": "text", "text": "3"}]}]},
]


@pytest.mark.parametrize("loop", [OPENAI_LOOP, ANTHROPIC_LOOP], ids=["OpenAI", "Anthropic"])
@pytest.mark.parametrize("is_each_call_a_trace", [True, False])
def test_a_tool_loop_neither_loses_nor_invents_a_turn(loop, is_each_call_a_trace):
    calls = [([ASKED], loop[0])] * is_each_call_a_trace
    calls += [([ASKED, *loop], ANSWERED), ([ASKED, *loop, ANSWERED, ASKED_AGAIN], ANSWERED_AGAIN)]
    assert said(traces(*calls)) == CHAT


@pytest.mark.parametrize(
    "call",
    [
        lambda text: {"args": [text], "kwargs": {}},
        lambda text: {"args": ["s", text], "kwargs": {"temperature": 1}},
        lambda text: {"args": [], "kwargs": {"user_message": text, "model": "small"}},
        lambda text: {"args": [[{"role": "user", "content": text}]], "kwargs": {}},
    ],
)
def test_the_arguments_of_an_observed_function(call):
    assert said(traces((call("Any lamps?"), "Three."), (call("Too few"), "Sorry."))) == CHAT


def test_where_applies_to_traces():
    found = traces(("Any lamps?", "Three."), ("ping", "pong"), ("Too few", "Sorry."), tags=["live"])
    found[1]["tags"] = ["test"]
    assert said(found, settings='[[logs]]\nwhere.tags = "live"') == CHAT


def test_opentelemetry_spans():
    def span(minute, history, answer):
        def parts(messages):
            return json.dumps(
                [{"role": m["role"], "parts": [{"type": "text", "content": m["content"]}]} for m in messages]
            )

        attributes = {
            "conversation.id": "s",
            "input.messages": parts(history),
            "output.messages": parts([answer]),
        }
        return {
            "traceId": f"t{minute}",
            "startTimeUnixNano": str((1772355600 + 60 * minute) * 10**9),
            "attributes": [
                {"key": f"gen_ai.{key}", "value": {"stringValue": text}} for key, text in attributes.items()
            ],
        }

    spans = [span(1, [ASKED, ANSWERED, ASKED_AGAIN], ANSWERED_AGAIN), span(0, [ASKED], ANSWERED)]
    assert said([{"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}]) == CHAT


def intercom(*parts):
    listed = [
        {"part_type": "comment", "author": {"type": "admin"}, "created_at": 1772355601 + n, **part}
        for n, part in enumerate(parts)
    ]
    return {
        "type": "conversation",
        "id": "1",
        "created_at": 1772355600,
        "source": {"body": "<p>Hello</p>", "author": {"type": "user"}},
        "conversation_parts": {"conversation_parts": listed, "total_count": len(listed)},
    }


def test_an_attachment_is_an_answer_and_a_summary_is_not():
    parts = [
        {"body": "<p>Send a photo</p>"},
        {"body": None, "attachments": [{"name": "a.png"}], "author": {"type": "user"}},
        {"body": "<p>The customer wants a lamp.</p>", "part_type": "conversation_summary"},
    ]
    assert said([intercom(*parts)]) == [
        ("customer", "Hello"),
        ("agent", "Send a photo"),
        ("customer", "[attachment]"),
    ]


def test_intercoms_list_pages_and_its_limit_of_parts_are_told():
    listed = {key: value for key, value in intercom().items() if key != "conversation_parts"}
    Path("page.json").write_text(json.dumps({"type": "conversation.list", "conversations": [listed]}))
    with pytest.raises(InputError, match=r"none of its parts\. Fetch each one"):
        counted("page.json")
    notes = counted([intercom(*[{"body": "More"}] * 500)]).notes
    assert any("last 500 parts" in note and "earlier ones: 1." in note for note in notes)


def test_a_trace_that_shares_no_history_is_pointed_out():
    chat = [([ASKED], ANSWERED), ([ASKED, ANSWERED, ASKED_AGAIN], ANSWERED_AGAIN)]
    assert not any("share no history" in note for note in counted(traces(*chat)).notes)
    assert any(
        "share no history" in note for note in counted(traces(*chat, ("Write a title", "Lamps"))).notes
    )
