"""A changed id restarts a user's drift history. The ids here were computed by the first release, dfd7c80."""

from types import SimpleNamespace

import pytest
from pydantic import create_model

from walkaway import Criterion
from walkaway.commands.nightly.history import series_of
from walkaway.core.settings.bounds import CRITERIA
from walkaway.core.settings.kinds import KINDS
from walkaway.core.settings.root import Settings
from walkaway.core.turns import Turn
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.simulators.fitting.stored_fits import FitSummary, recipe_of

PROMPTS = {"system": "p"}
LATER_CRITERION = Criterion(description="Added later.", measure=None, default_bound=0.3)
LaterPersona = create_model("LaterPersona", __base__=KINDS["persona"], patience=(int, 3))


def series(simulator, **sections):
    settings = Settings(simulators={"a": simulator}, **sections)
    model = {"identity": "i", "prompts": PROMPTS}
    provenance = {
        "settings": settings.model_dump(mode="json", exclude_none=True),
        "simulators": {"a": {**model, "is_fitted": settings.simulators["a"].is_fitted}},
        "perceiver": model,
        "fit": {"fit_id": "f"},
    }
    return series_of(provenance, "a")


@pytest.mark.parametrize(
    ("simulator", "sections", "released"),
    [
        ({}, {}, "23a44c2bbc27"),
        ({"kind": "instructed", "temperature": 0, "version": 3, "hidden_intent": False}, {}, "13e3157de129"),
        ({"kind": "custom", "prompt_file": "a", "leave_token": "x"}, {}, "80d09535e90d"),
        ({"kind": "custom", "callable": "a:b", "version": "1"}, {}, "548857726e65"),
        ({"kind": "gated", "tries": 1, "history_turns": 2}, {}, "24d772e1bbc1"),
        ({"kind": "blind"}, {}, "d2909e74d3e8"),
        ({}, {"criteria": {"delta": 1, "tracking": [0, 2]}}, "aa7a5445cfd2"),
        (
            {},
            {
                "probes": {"spot": 0},
                "profile": {"fields": ["age"]},
                "outcomes": {"marker": "x"},
                "privacy": {"mask": False},
            },
            "f4bedfa2ce3c",
        ),
    ],
)
def test_released_settings_keep_their_series(simulator, sections, released):
    assert series(simulator, **sections) == released


def test_a_later_criterion_or_key_counts_only_when_set_away_from_its_default(monkeypatch):
    before = series({})
    for registry, name, part in [(CRITERIA, "later", "LATER_CRITERION"), (KINDS, "persona", "LaterPersona")]:
        monkeypatch.setitem(registry.built_in, name, f"{__name__}:{part}")
        monkeypatch.delitem(vars(registry), "_entries")
    assert (Settings().criteria.later, Settings().simulators["persona"].patience) == (0.3, 3)
    assert series({}) == series({"patience": 3}, criteria={"later": 0.3}) == before
    assert len({before, series({"patience": 4}), series({}, criteria={"later": 0.4})}) == 3


def test_a_fit_keeps_its_released_id_which_is_part_of_the_series():
    recipe = recipe_of(Settings(), SimpleNamespace(model=SimpleNamespace(identity="i"), prompts=PROMPTS))
    turns = (Turn("customer", "Hi"),)
    conversation = LabelledConversation("c", "u", 0, True, "en", {"age": 3}, turns, ("engaging",), False)
    assert recipe == "14bf6f253d26a5b020dce498ca15a5ea"
    assert FitSummary.of([conversation], recipe).fit_id == "daa5a58522be7c4d2b7a7a94e4045ce0"
