"""A team's own classifier as the perceiver."""

import asyncio
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.builders import chat, command, is_judge, judge, models_at, write_logs
from tests.loopback import Loopback
from walkaway.core.errors import InputError
from walkaway.core.turns import Label, Turn
from walkaway.llm.losses import LOST_REASONS
from walkaway.perceivers.function_perceiver import FunctionPerceiver

PREFIX = (Turn("agent", "Shall I book it?"),)
MESSAGES = [{"role": "assistant", "content": "Shall I book it?"}, {"role": "user", "content": "Later."}]


@pytest.fixture
def perceiver_of(monkeypatch):
    def build(function):
        monkeypatch.setitem(sys.modules, "team", SimpleNamespace(classify=function))
        return FunctionPerceiver("team:classify", "1")

    return build


def label(perceiver):
    return asyncio.run(perceiver.label(PREFIX, "Later.", perceiver.model.complete))


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("resisting", Label("resisting")),
        ({"stage": "resisting", "blocker": "timing", "score": 0.9}, Label("resisting", None, "timing")),
        ({"stage": "deciding", "emotion": "positive", "blocker": None}, Label("deciding", "positive")),
        *(
            (answer, Label(lost_reason="no_stage"))
            for answer in (None, 0, ["resisting"], {"emotion": "neutral"})
        ),
        (" Resisting\n", Label("resisting")),
        ({"stage": "resisting", "blocker": 3}, Label(lost_reason="unlisted_label")),
        ("Later.", Label(lost_reason="unlisted_label")),
        ({"stage": "resisting", "emotion": "bored"}, Label(lost_reason="unlisted_label")),
    ],
)
def test_an_answer_is_a_label_or_a_loss_with_a_reason(perceiver_of, answer, expected):
    assert label(perceiver_of(lambda messages: answer)) == expected
    assert expected.stage or expected.lost_reason in LOST_REASONS


def test_each_kind_of_function_gets_the_messages_and_nothing_about_the_customer(perceiver_of):
    calls = []

    async def awaited(messages):
        calls.append(messages)
        return "resisting"

    def with_an_option(messages, threshold=0.5):
        calls.append((messages, threshold))
        return "resisting"

    assert label(perceiver_of(awaited)) == label(perceiver_of(with_an_option)) == Label("resisting")
    assert calls == [MESSAGES, (MESSAGES, 0.5)]


def test_it_asks_for_labels_and_never_for_a_tactic(perceiver_of):
    perceiver, purposes = perceiver_of(lambda messages: "engaging"), []

    async def ask(request):
        purposes.append(request.purpose)
        return await perceiver.model.complete(request)

    asyncio.run(perceiver.label(PREFIX, "Later.", ask))
    assert asyncio.run(perceiver.tactic(PREFIX, ask)) is None
    assert purposes == ["label"]


@pytest.mark.parametrize("function", [lambda: "resisting", lambda history, text: "resisting", "resisting"])
def test_a_function_that_takes_other_arguments_is_refused(perceiver_of, function):
    with pytest.raises(InputError, match="team:classify must be a function that takes one argument"):
        perceiver_of(function)


@pytest.mark.parametrize("error", [KeyError, StopIteration, SystemExit])
def test_an_exception_is_a_lost_label(perceiver_of, error):
    def raises(messages):
        raise error

    async def raises_later(messages):
        raise error

    lost = Label(lost_reason="classifier_call_failed")
    assert label(perceiver_of(raises)) == label(perceiver_of(raises_later)) == lost


@pytest.mark.parametrize("section", ["perceiver", "second_perceiver"])
def test_an_audit_says_where_it_raised_and_asks_again_only_for_those(perceiver_of, section):
    def flaky(messages):
        if messages[-1]["content"] == "A private word":
            raise KeyError(messages[-1]["content"])
        return "resisting"

    perceiver_of(flaky)
    logs = write_logs("logs.jsonl", [chat(f"c{n}", 3, paid=n % 2 == 0) for n in range(8)])
    with Loopback(lambda body: judge(body) if is_judge(body) else "A private word") as server:
        settings = models_at(server, "[probes]\nspot = 0\npositions = [90]\n")
        if section == "perceiver":
            settings = settings.replace('[perceiver]\nmodel = "judge"\n', "")
        Path("walkaway.toml").write_text(f'{settings}[{section}]\ncallable = "team:classify"\nversion = 1\n')
        first = command("audit", logs, "--json")
        perceiver_of(lambda messages: "deciding")
        second = command("audit", logs, "--json").json

    notes = " ".join(first.json["notes"])
    assert "team:classify, version 1: It raised KeyError at test_function_perceiver.py, line" in notes
    assert "A private word" not in first.out + first.err
    assert first.json["calls"]["failed"] == second["calls"]["made"] > 0
    if section == "perceiver":
        (before,), (after,) = first.json["simulators"].values(), second["simulators"].values()
        assert (before["lost_probes"], before["delta"]) == (8, None)
        assert after["bias_buyers"]["estimate"] == 4
    else:
        assert "team:classify, version 1" in Path(second["report"]).read_text()
