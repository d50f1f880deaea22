import pytest

from walkaway.core.settings.kinds import simulator_settings
from walkaway.core.turns import SimulatedTurn
from walkaway.simulators.tokens import Tokens


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[LEAVE]", SimulatedTurn("left")),
        (" **[leave]**.\n", SimulatedTurn("left")),
        ("[LEAVE] ###STOP###", SimulatedTurn("left", is_done=True)),
        ("Not for me. [LEAVE]", SimulatedTurn("answered", "Not for me.")),
        ("👋[LEAVE]", SimulatedTurn("answered", "👋")),
        ("買います。###STOP###", SimulatedTurn("answered", "買います。", is_done=True)),
        ("###STOP###", SimulatedTurn("lost", lost_reason="done_without_words", is_done=True)),
        (" \n", SimulatedTurn("lost", lost_reason="empty")),
    ],
)
def test_reading(text, expected):
    assert Tokens("[LEAVE]", "###STOP###").read(text) == expected


@pytest.mark.parametrize("text", ["please stop calling", "NONSTOP spam"])
def test_a_bare_word_token_leaves_ordinary_words_alone(text):
    assert Tokens("STOP", None).read(text) == SimulatedTurn("answered", text)


def test_a_token_inside_the_other_is_not_found_twice():
    assert Tokens("STOP", "###STOP###").read("###STOP###").lost_reason == "done_without_words"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, Tokens(None, "###STOP###")),
        ({"kind": "instructed"}, Tokens("[LEAVE]", "###STOP###")),
        ({"leave_token": "###STOP###"}, Tokens("###STOP###", None)),
        ({"kind": "instructed", "leave_token": "<bye>", "done_token": "<ok>"}, Tokens("<bye>", "<ok>")),
    ],
)
def test_defaults(settings, expected):
    assert Tokens.from_settings(simulator_settings(settings)) == expected
