import asyncio
import sys
from pathlib import Path

import pytest

from walkaway.core.settings.root import Settings
from walkaway.engine.participants import build_participants
from walkaway.llm.calls import Request
from walkaway.llm.function_model import FunctionModel

FILES = {
    "kiosk/__init__.py": "",
    "kiosk/talk.py": (
        "import json, shelf, kiosk_words\nfrom . import prices\n"
        "def turn(messages, profile=None):\n    from .late.words import WORD\n"
        "    return f'{WORD} {prices.LOW} {kiosk_words.HELLO}'\n"
    ),
    "kiosk/prices.py": "from kiosk_rates import *\nLOW = RATE\n",
    "kiosk/late/words.py": "WORD = 'a'\n",
    "kiosk/unused.py": "",
    "kiosk_words.py": "HELLO = 'b'\n",
    "kiosk_rates.py": "RATE = 1\n",
    "site-packages/shelf.py": "",
}


@pytest.fixture(autouse=True)
def kiosk(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(tmp_path / "site-packages"), *sys.path])
    for name, source in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(source)
    yield
    for name in [name for name in sys.modules if name.startswith(("kiosk", "shelf"))]:
        del sys.modules[name]


def loaded():
    model = FunctionModel("kiosk.talk:turn")
    return model.identity, asyncio.run(model.complete(Request(()))).content


@pytest.mark.parametrize(
    ("name", "added", "is_changed", "reply"),
    [
        ("kiosk/talk.py", "prices.LOW = 22", True, "a 22 b"),
        ("kiosk/__init__.py", "OPEN = True", True, "a 1 b"),
        ("kiosk/prices.py", "LOW = 22", True, "a 22 b"),
        ("kiosk/late/words.py", "WORD = 'go away'", True, "go away 1 b"),
        ("kiosk_words.py", "HELLO = 'go away'", True, "a 1 go away"),
        ("kiosk_rates.py", "RATE = 22", True, "a 22 b"),
        ("kiosk/talk.py", "\n# A comment.", False, "a 1 b"),
        ("kiosk/unused.py", "OPEN = True", False, "a 1 b"),
        ("site-packages/shelf.py", "OPEN = True", False, "a 1 b"),
    ],
)
def test_a_callables_identity_and_its_replies_follow_the_users_own_code(name, added, is_changed, reply):
    before, _ = loaded()
    Path(name).write_text(FILES[name] + added)
    after, said = loaded()
    assert (after != before, said) == (is_changed, reply)


def test_a_function_with_no_file_shares_replies_only_by_its_version(monkeypatch):
    notebook = type(sys)("kiosk_notebook")
    notebook.turn = lambda messages, profile: "Hi"
    monkeypatch.setitem(sys.modules, "kiosk_notebook", notebook)
    identities = [
        FunctionModel("kiosk_notebook:turn", version).identity for version in (None, None, "1", "1")
    ]
    assert (len(set(identities)), identities[2]) == (3, identities[3])


def test_no_callable_needs_a_version():
    entry = {"callable": "kiosk.talk:turn"}
    settings = {"perceiver": entry, "agents": {"a": entry}, "simulators": {"s": {"kind": "custom", **entry}}}
    models = build_participants(Settings.model_validate(settings), has_agents=True).models
    assert [model.identity for model in models] == [loaded()[0]] * 3
