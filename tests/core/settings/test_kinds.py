from pathlib import Path

import pytest
from pydantic import Field, ValidationError

from tests.builders import chat, in_run, judge, loaded, models_at, simulate_and_label
from tests.core.settings.test_settings_file import load
from tests.loopback import Loopback
from walkaway import InputError
from walkaway.core.settings.kinds import KINDS, SimulatorSettings
from walkaway.core.settings.root import Settings
from walkaway.engine.provenance import describe_run
from walkaway.simulators.prompted import PromptedSimulator
from walkaway.simulators.template import PromptTemplate


class MoodySettings(SimulatorSettings):
    mood: str = Field("grumpy", min_length=1)

    def build(self, model, perceiver=None):
        return PromptedSimulator(model, PromptTemplate(f"You are a {self.mood} customer.", "moody"), self)


@pytest.fixture
def _with_moody(monkeypatch):
    monkeypatch.setitem(KINDS.built_in, "moody", f"{__name__}:MoodySettings")
    vars(KINDS).pop("_entries", None)
    yield
    vars(KINDS).pop("_entries", None)


@pytest.mark.usefixtures("_with_moody")
def test_a_class_and_a_line_make_a_kind():
    chats = [chat(f"c{number}", paid=number % 2 == 0) for number in range(4)]
    with (
        Loopback(lambda body: "Hmph." if body["model"] == "backbone" else judge(body)) as server,
        loaded(chats, settings=models_at(server, '[simulators.a]\nkind = "moody"\nmood = "sour"')) as context,
    ):
        context = in_run(context)
        simulate_and_label(context)
        assert context.store.execute("select distinct text from simulated_turns").fetchall() == [("Hmph.",)]
    assert "You are a sour customer." in str(server.requests)
    assert describe_run(context.job, context.participants)["settings"]["simulators"] == {
        "a": {"kind": "moody", "model": "backbone", "temperature": 0.8, "max_tokens": 160, "mood": "sour"}
    }
    with pytest.raises(InputError, match='mood needs kind = "moody"'):
        load('[simulators.a]\nmood = "sour"')


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("tries = 2", 'line 1: simulators.a: tries needs kind = "gated"'),
        ("hidden_intent = true", 'hidden_intent needs kind = "gated"'),
        ("history_turns = 2", 'history_turns needs kind = "gated" or "grounded"'),
        ('kind = "gated"\nprompt_file = "a"', 'prompt_file needs kind = "custom"'),
        ('kind = "gatd"\ntries = 2', "line 2: simulators.a.kind: Input should be 'persona', .* or 'blind'"),
        ('kind = "gated"\ntries = 0', "line 3: simulators.a.tries: Input should be greater"),
        ("tris = 2", "line 2: simulators.a: unknown key 'tris'; did you mean 'tries'"),
    ],
)
def test_a_key_that_does_not_fit_the_kind_is_named(keys, message):
    with pytest.raises(InputError, match=message):
        load(f"[simulators.a]\n{keys}")


def test_any_kind_takes_a_version_and_no_hidden_intent_and_nulls_for_other_kinds_keys():
    given = {"kind": "blind", "version": 3, "hidden_intent": False, "tries": None, "callable": None}
    assert Settings(simulators={"a": given}).model_dump(exclude_none=True)["simulators"]["a"] == {
        "kind": "blind",
        "temperature": 0.8,
        "max_tokens": 160,
        "version": "3",
        "hidden_intent": False,
    }


def test_a_prompt_file_starts_at_the_settings_file():
    Path("team").mkdir()
    settings = load('[simulators.a]\nkind = "custom"\nprompt_file = "a.jinja"', "team/w.toml")
    assert settings.simulators["a"].prompt_file == str(Path("team/a.jinja").resolve())


def test_settings_cannot_be_changed_and_loading_changes_none_that_it_is_given():
    moody = MoodySettings()
    settings = Settings(simulators={"a": moody})
    assert (moody.model, settings.simulators["a"].model) == (None, "embedded")
    for section, key in [(settings, "dask"), (settings.criteria, "tracking"), (moody, "model")]:
        with pytest.raises(ValidationError, match="frozen"):
            setattr(section, key, None)
