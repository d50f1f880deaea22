"""Prompted simulators against an endpoint that misbehaves."""

import asyncio
import json

import pytest

from tests.loopback import Loopback, completion, error
from walkaway.core.settings.kinds import simulator_settings
from walkaway.core.settings.models import ModelSettings
from walkaway.core.turns import SimulatedTurn, Situation, Turn
from walkaway.llm.endpoint import Endpoint
from walkaway.llm.losses import LOST_REASONS


def chat(length):
    return tuple(Turn("agent" if (length - n) % 2 else "customer", f"Turn {n}") for n in range(length))


def simulate(respond, length=3, **settings):
    """The turn and the requests made. `respond` is a function, or replies of which the last repeats."""

    requests = []

    def answer(body):
        if body["messages"][0]["role"] != "system":
            return "Yes."  # the client's own check that the endpoint is up
        requests.append(body)
        return respond(body) if callable(respond) else respond[min(len(requests), len(respond)) - 1]

    async def run():
        model = Endpoint(ModelSettings(base_url=server.base_url, model="any", retries=0))
        simulator = simulator_settings(settings).build(model)
        try:
            return await simulator.reply(Situation(chat(length), {"age": 54}, "en"), 7, model.complete)
        finally:
            await model.close()

    with Loopback(answer) as server:
        return asyncio.run(run()), requests


def lost(reason, **rest):
    assert reason in LOST_REASONS
    return SimulatedTurn("lost", lost_reason=reason, **rest)


def too_long():
    return error(400, "This model's maximum context length is 8 tokens.", code="context_length_exceeded")


def test_a_plain_reply_takes_one_call_with_the_settings():
    turn, [request] = simulate(["No."], temperature=0.3, max_tokens=40)
    assert turn == SimulatedTurn("answered", "No.")
    assert (request["temperature"], request["max_tokens"], request["seed"]) == (0.3, 40, 7)
    assert "Your age is 54." in request["messages"][0]["content"]


def test_a_turn_that_can_be_told_apart_is_not_asked_for_again():
    turn, requests = simulate(["No.\n\nI am playing the user, so I refuse."])
    assert (turn, len(requests)) == (SimulatedTurn("answered", "No.", is_cleaned=True), 1)


def test_the_agents_voice_is_asked_again_with_another_seed():
    turn, [first, second] = simulate(["Agent: Buy now!", "No."])
    assert turn == SimulatedTurn("answered", "No.", is_cleaned=True)
    assert first["messages"] == second["messages"]
    assert first["seed"] != second["seed"]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Agent: Buy now!", lost("agent_voice", is_cleaned=True)),
        ("I am playing the user.", lost("notes_only", is_cleaned=True)),
        ("", lost("empty")),
        (completion(None), lost("empty")),
        (completion(None, reasoning_content="I would say no."), lost("reasoning_only")),
        (completion(None, reasoning="[LEAVE]"), lost("reasoning_only")),
        ("<think>I would say no.</think>", lost("reasoning_only")),
    ],
)
def test_no_turn_twice_is_lost_and_never_a_walk_away(reply, expected):
    turn, requests = simulate([reply], kind="instructed")
    assert (turn, len(requests)) == (expected, 2)


def test_an_empty_reply_is_asked_for_in_other_words():
    turn, [first, second] = simulate([" ", "No."])
    assert turn == SimulatedTurn("answered", "No.")
    assert first["messages"] != second["messages"]


@pytest.mark.parametrize("reply", ["<think>\nAgent: hm. [LEAVE]?\n</think>\nNo.", "Be brief.</think>No."])
def test_reasoning_is_left_out_of_the_turn(reply):
    assert simulate([reply], kind="instructed")[0] == SimulatedTurn("answered", "No.")


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Yes, book it. ###STOP###", SimulatedTurn("answered", "Yes, book it.", is_done=True)),
        ("###STOP###", lost("done_without_words", is_done=True)),
        ("[LEAVE]", SimulatedTurn("left")),
        ("Bye. [LEAVE]", SimulatedTurn("answered", "Bye.")),
    ],
)
def test_tokens_need_no_second_call(reply, expected):
    turn, requests = simulate([reply], kind="instructed")
    assert (turn, len(requests)) == (expected, 1)


@pytest.mark.parametrize(
    ("settings", "token"),
    [({}, None), ({"kind": "instructed"}, "[LEAVE]"), ({"leave_token": "<gone>"}, "<gone>")],
)
def test_a_simulator_that_can_leave_is_told_how(settings, token):
    model = Endpoint(ModelSettings(base_url="http://127.0.0.1/v1", model="never-called"))
    assert simulator_settings(settings).build(model).can_leave == bool(token)
    system = simulate(["No."], **settings)[1][0]["messages"][0]["content"]
    assert token in system if token else "leave" not in system


@pytest.mark.parametrize(
    ("reply", "reason"),
    [(completion("", "length"), "cut_short"), (completion("<think>Well, I", "length"), "reasoning_only")],
)
def test_a_cap_spent_on_nothing_is_raised_twice(reply, reason):
    assert simulate([reply, "No."])[0] == SimulatedTurn("answered", "No.")
    turn, requests = simulate([reply])
    assert turn == lost(reason)
    assert [request["max_tokens"] for request in requests] == [160, 1024, 4096]


@pytest.mark.parametrize(
    ("respond", "reason"),
    [
        (lambda _: error(400, code="content_filter"), "refused"),
        (lambda _: completion(None, refusal="I cannot help with that."), "refused"),
        (lambda _: error(500), "call_failed"),
    ],
)
def test_a_refusal_or_a_failed_call_is_lost_at_once(respond, reason):
    turn, requests = simulate(respond)
    assert (turn, len(requests)) == (lost(reason), 1)


@pytest.mark.parametrize("length", [1, 2, 3, 4])
def test_roles_alternate_from_user_to_user_whoever_spoke_first(length):
    _, requests = simulate([""], length)
    for request in requests:
        roles = [message["role"] for message in request["messages"]]
        assert roles == ["system", *["user", "assistant"] * (length // 2), "user"]
    assert [message["content"] for message in requests[0]["messages"][-length:]] == [
        turn.text for turn in chat(length)
    ]


def test_a_long_prefix_loses_turns_from_its_start():
    turn, requests = simulate(lambda body: too_long() if len(body["messages"]) > 8 else "No.", length=20)
    assert turn.text == "No."
    sent = requests[-1]["messages"][1:]
    assert [message["content"] for message in sent] == [kept.text for kept in chat(20)[turn.dropped_turns :]]
    assert len(sent) >= 5


def test_a_last_turn_that_does_not_fit_is_lost():
    assert simulate(lambda _: too_long(), length=6)[0] == lost("too_long", dropped_turns=5)


def test_a_custom_prompt_is_sent_unchanged_before_the_history(tmp_path):
    path = tmp_path / "mine.jinja"
    path.write_text("You are {{ profile.age }}, with no history of buying.")
    _, [request] = simulate(["No."], kind="custom", prompt_file=str(path))
    assert [message["content"] for message in request["messages"]] == [
        "You are 54, with no history of buying.",
        "Turn 0",
        "Turn 1",
        "Turn 2",
    ]


def test_a_template_that_places_the_history_gets_it_once_and_is_shortened_too(tmp_path):
    path = tmp_path / "mine.jinja"
    path.write_text("{% for turn in history %}{{ turn.role }}={{ turn.content }};{% endfor %}")
    turn, [first, second] = simulate([too_long(), "No."], kind="custom", prompt_file=str(path))
    assert first["messages"][0]["content"] == "assistant=Turn 0;user=Turn 1;assistant=Turn 2;"
    assert second["messages"][0]["content"] == "assistant=Turn 2;"
    assert [message["role"] for message in first["messages"]] == ["system", "user"]
    assert turn.dropped_turns == 2


def test_the_shared_raw_replies_become_their_turns(public_data):
    for name, case in json.loads((public_data.parent / "cases" / "replies.json").read_text()).items():
        turn, _ = simulate([case["reply"]])
        assert {"status": turn.status, "text": turn.text} == case["expected"], name


@pytest.mark.parametrize(
    "form",
    [
        "analysisWe could buy it.assistantfinal{}",
        "<|channel|>final<|message|>{}<|return|>",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>{}<|end|>Yes!",
        "<|channel>thought\nBuy?<channel|>{}<turn|>",
        "<seed:think>Buy?</seed:think>{}",
        "◁think▷Buy?◁/think▷{}",
        "<|START_THINKING|>Buy?<|END_THINKING|><|START_RESPONSE|>{}<|END_RESPONSE|>",
        "<think>Buy?</think><answer>{}</answer>",
        "<|start_header_id|>assistant<|end_header_id|>\n\n{}<|eot_id|>Deal!",
        "{}[|endofturn|]\n[|user|]Deal!",
        "{}<end_of_turn>\n<start_of_turn>user\nTen off?",
        "{}</s>[INST] Ten off? [/INST] Deal!",
        "{}<｜end▁of▁sentence｜>",
        "{}\nuser\nTen off?\nassistant\nDeal! ###STOP###",
    ],
)
def test_only_the_first_visible_turn_is_kept_and_then_read_for_tokens(form):
    assert simulate([form.format("No thanks.")])[0] == SimulatedTurn("answered", "No thanks.")
    assert simulate([form.format("<|bye|>")], leave_token="<|bye|>")[0] == SimulatedTurn("left")


@pytest.mark.parametrize(
    "text", ["analysis is not my thing", "finally, a fair price", "I <3 it, if 5 < 6 > 4", "final offer: 5"]
)
def test_a_customers_own_words_are_no_marker(text):
    assert simulate([text])[0].text == text


@pytest.mark.parametrize(
    ("first", "settings", "text"),
    [
        (completion("I would love to but", "length"), {}, "Whole."),
        (completion("I would love to but", "length"), {"max_tokens": 200}, "Whole."),
        (completion("I would love to but", "length", reasoning="Hm. " * 9), {"max_tokens": 12}, "Whole."),
        (completion("I would love to but", "length"), {"max_tokens": 5}, "I would love to but"),
        (completion("No thanks.\nAgent: But wait, I", "length"), {}, "No thanks."),
        (error(400, "The max_tokens or model output limit was reached."), {}, "Whole."),
    ],
)
def test_a_fragment_is_asked_for_again_unless_the_users_own_cap_cut_a_long_reply(first, settings, text):
    turn, requests = simulate([first, "Whole."], **settings)
    assert turn.text == text
    assert [request["max_tokens"] for request in requests[1:]] == [1024] * (text == "Whole.")


def test_a_fragment_at_every_cap_is_lost():
    assert simulate([completion("I would love to but", "length")])[0] == lost("cut_short")
