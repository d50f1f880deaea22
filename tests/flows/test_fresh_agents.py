"""An agent under test is asked afresh, except to resume a run that did not finish."""

import sys
from pathlib import Path

import pytest

from tests.builders import command
from tests.loopback import Loopback

TASKS = """
agent_tools = ["desk_tools:book"]
state = { is_booked = false }
[[tasks]]
id = "booking"
goal = "Book a table."
expected = { is_booked = true }
"""
AGENT = """
from pathlib import Path

def reply(messages, profile):
    with Path("asked.txt").open("a") as asked:
        asked.write("x")
    if messages[-1]["role"] != "tool":
        return {"tool": "book", "arguments": {}}
    if Path("outage").exists():
        raise OSError
    return "It is booked."
"""


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("tasks.toml").write_text(TASKS)
    Path("desk.py").write_text(AGENT)
    Path("desk_tools.py").write_text("def book(state):\n    state['is_booked'] = True\n")
    with Loopback(lambda body: "A table. ###STOP###" if body["model"] == "backbone" else "No.") as server:
        models = (
            f'[models.{name}]\nbase_url = "{server.base_url}"\nmodel = "{name}"\n'
            for name in ("backbone", "seller")
        )
        agents = '[agents]\nhosted.model = "seller"\nown.callable = "desk:reply"\n[converse]\ntrials = 1\n'
        Path("walkaway.toml").write_text("".join(models) + agents)
        yield server
    for name in ("desk", "desk_tools"):
        del sys.modules[name]


def play(server):
    """The command's outcome, the endpoints that it asked, and how often it asked the callable."""
    server.requests.clear()
    Path("asked.txt").write_text("")
    ran = command("simulator", "converse", "--tasks", "tasks.toml", "--json")
    return ran, [body["model"] for body in server.requests], len(Path("asked.txt").read_text())


def test_agents_and_tools_are_asked_in_each_run_and_the_simulator_once(server):
    first, *asked = play(server)
    assert (first.json["pairings"][1]["grades"], asked) == ({"passed": 1}, [["backbone", "seller"], 2])
    assert play(server)[1:] == (["seller"], 2)
    Path("desk_tools.py").write_text("def book(state):\n    pass\n")
    assert play(server)[0].json["pairings"][1]["grades"] == {"agent_wrong": 1}


@pytest.mark.parametrize(("edit", "calls"), [("", 1), ("TONE = 'rude'", 2)])
def test_a_run_that_did_not_finish_is_resumed_with_the_same_code_only(server, edit, calls):
    Path("outage").touch()
    tries = [play(server) for _ in range(2)]
    assert [(ran.status, *asked) for ran, *asked in tries] == [(1, ["backbone", "seller"], 2), (1, [], 1)]
    Path("outage").unlink()
    Path("desk.py").write_text(AGENT + edit)
    resumed, *asked = play(server)
    assert (resumed.status, "Resuming run" in resumed.err, asked) == (0, True, [[], calls])
    assert play(server)[1:] == (["seller"], 2)
