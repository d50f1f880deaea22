from pathlib import Path

import pytest

from walkaway import InputError
from walkaway.core.settings.settings_file import load_settings

ENDPOINT = 'base_url = "http://127.0.0.1:1/v1"\nmodel = "m"\n'


def load(text, path="walkaway.toml"):
    Path(path).write_text(text)
    return load_settings(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[perceiver]\nstages = 1", "unknown key 'stages'; the keys here are "),
        ("[perceiver]\nprompt_file = 1", "unknown key 'prompt_file'; the keys here are "),
        ("[sample]\n# sede\nsede = 1", "line 3: sample: unknown key 'sede'; did you mean 'seed'"),
        ("\n[probe]\nspot = 1", "line 2: unknown key 'probe'; did you mean 'probes'"),
        (
            '[[logs]]\npath = "a"\n[[logs]]\npath = "b"\ntimezone = "Mars"',
            "line 5: logs.timezone: 'Mars' is not",
        ),
        ('[sample]\nconversations = "many"', 'line 2: .*or "all"'),
        ('[logs]\npath = "a"', r"\[\[logs\]\]"),
        ("[sample", "not valid TOML"),
        ('[simulators.a]\nmodel = "big"', r"no \[models.big\]"),
        ('[simulators.a]\nkind = "custom"\ncallable = "m:f"\nmodel = "m"', "brings its own model"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_a_key_in_the_settings_is_refused_and_not_repeated():
    with pytest.raises(InputError, match="environment only") as raised:
        load(f'[models.a]\n{ENDPOINT}api_key = "sk-secret"')
    assert "sk-secret" not in str(raised.value)


def test_a_named_backbone_serves_before_the_embedded_one():
    assert load("").simulators["persona"].model == "embedded"
    assert load(f"[models.backbone]\n{ENDPOINT}").simulators["persona"].model == "backbone"


def test_paths_start_at_the_settings_file():
    Path("team").mkdir()
    assert load('[[logs]]\npath = "a.csv"', "team/w.toml").logs[0].path == str(Path("team/a.csv").resolve())


def test_a_settings_file_that_was_named_must_exist():
    with pytest.raises(InputError, match="cannot read"):
        load_settings("missing.toml")
