import asyncio
import sys
import traceback

import pytest

from walkaway.core.errors import InputError, RunError
from walkaway.core.settings.kinds import simulator_settings
from walkaway.core.turns import SimulatedTurn, Situation, Turn

SITUATION = Situation((Turn("customer", "secret words"), Turn("agent", "Buy it?")), {"tags": ["a"]}, "en")


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def build(source, name="my_customer:speak", version="1"):
        (tmp_path / "my_customer.py").write_text(source, encoding="utf-8")
        return simulator_settings({"kind": "custom", "callable": name, "version": version}).build(None)

    yield build
    sys.modules.pop("my_customer", None)


def reply(simulator):
    return asyncio.run(simulator.reply(SITUATION, 1, simulator.model.complete))


def test_it_gets_the_customer_as_user_and_the_profile(build):
    simulator = build("def speak(messages, profile): return repr((messages, profile))")
    messages = [{"role": "user", "content": "secret words"}, {"role": "assistant", "content": "Buy it?"}]
    assert reply(simulator).text == repr((messages, {"tags": ["a"]}))


@pytest.mark.parametrize(
    ("returned", "expected"),
    [
        (None, SimulatedTurn("left")),
        ("", SimulatedTurn("lost", lost_reason="empty")),
        ('Customer: "Hi"\nAgent: <think>', SimulatedTurn("answered", 'Customer: "Hi"\nAgent: <think>')),
        ("Yes. ###STOP###", SimulatedTurn("answered", "Yes.", is_done=True)),
    ],
)
@pytest.mark.parametrize("define", ["def", "async def"])
def test_what_it_returns_is_read_only_for_tokens(build, define, returned, expected):
    assert reply(build(f"{define} speak(messages, profile): return {returned!r}")) == expected


def test_an_empty_turn_is_asked_for_once_more(build):
    assert reply(build("turns = ['Hi', '']\ndef speak(messages, profile): return turns.pop()")).text == "Hi"


def test_an_object_with_an_async_call_is_awaited(build):
    source = "class Bot:\n async def __call__(self, messages, profile): return 'Hi'\nspeak = Bot()"
    assert reply(build(source)).text == "Hi"


def test_a_plain_function_runs_off_the_event_loop(build):
    source = "import asyncio\ndef speak(messages, profile): return asyncio.run(asyncio.sleep(0, 'Hi'))"
    assert reply(build(source)).text == "Hi"


def test_it_cannot_change_the_profile(build):
    reply(build("def speak(messages, profile): profile['tags'].clear()"))
    assert SITUATION.profile == {"tags": ["a"]}


def test_a_new_version_is_a_new_identity(build):
    source = "def speak(messages, profile): return 'Hi'"
    first, again, second = (build(source, version=version).model.identity for version in "112")
    assert first == again != second


@pytest.mark.parametrize(
    ("define", "kind"),
    [("def", "KeyError"), ("async def", "KeyError"), ("def", "StopIteration"), ("def", "SystemExit")],
)
def test_its_exception_stops_the_run_and_quotes_no_customer(build, define, kind):
    with pytest.raises(RunError, match=kind) as raised:
        reply(build(f"{define} speak(messages, profile): raise {kind}(messages[0]['content'])"))
    assert "secret" not in "".join(traceback.format_exception(raised.value))
    assert "secret" in raised.value.detail


def test_a_wrong_return_type_is_named(build):
    with pytest.raises(RunError, match=r"returned dict\. It must return"):
        reply(build("def speak(messages, profile): return messages[0]"))


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        ("", "my_custmer:speak", "no module named 'my_custmer'"),
        ("import not_installed_here", "my_customer:speak", "no module named 'not_installed_here'"),
        ("def speak(:", "my_customer:speak", "raised SyntaxError"),
        ("", "my_customer:speak", "has no 'speak'"),
        ("speak = 3", "my_customer:speak", "must be a function"),
        ("def speak(messages): return 'Hi'", "my_customer:speak", "takes two arguments"),
    ],
)
def test_a_bad_import_is_an_input_error(build, source, name, message):
    with pytest.raises(InputError, match=message):
        build(source, name)
