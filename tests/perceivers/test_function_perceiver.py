"""A team's own classifier as the perceiver."""

import asyncio
import sys
from types import SimpleNamespace

import pytest

from walkaway.core.errors import InputError, RunError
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
        ("Later.", Label(lost_reason="unlisted_label")),
        ({"stage": "resisting", "emotion": "bored"}, Label(lost_reason="unlisted_label")),
    ],
)
def test_an_answer_is_a_label_or_a_loss_with_a_reason(perceiver_of, answer, expected):
    assert label(perceiver_of(lambda messages: answer)) == expected
    assert expected.stage or expected.lost_reason in LOST_REASONS


def test_each_kind_of_function_gets_the_messages_and_nothing_about_the_customer(perceiver_of):
    calls = []

    async def like_a_simulator(messages, profile):
        calls.append((messages, profile))
        return "resisting"

    def with_an_option(messages, threshold=0.5):
        calls.append((messages, threshold))
        return "resisting"

    assert label(perceiver_of(like_a_simulator)) == label(perceiver_of(with_an_option)) == Label("resisting")
    assert calls == [(MESSAGES, {}), (MESSAGES, 0.5)]


def test_it_asks_for_labels_and_never_for_a_tactic(perceiver_of):
    perceiver, purposes = perceiver_of(lambda messages: "engaging"), []

    async def ask(request):
        purposes.append(request.purpose)
        return await perceiver.model.complete(request)

    asyncio.run(perceiver.label(PREFIX, "Later.", ask))
    assert asyncio.run(perceiver.tactic(PREFIX, ask)) is None
    assert purposes == ["label"]


def test_a_function_that_cannot_be_called_or_that_raises_is_named(perceiver_of):
    with pytest.raises(InputError, match="team:classify must be a function that takes the messages"):
        perceiver_of(lambda: "resisting")
    with pytest.raises(RunError, match="team:classify raised IndexError"):
        label(perceiver_of(lambda messages: messages[9]))
