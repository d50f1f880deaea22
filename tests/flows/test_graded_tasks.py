import json
import shutil
from pathlib import Path

import pytest

from tests.builders import command
from tests.loopback import Loopback, completion, error

EXAMPLE = Path(__file__).parents[2] / "examples" / "phone_support"


def calling(name, **arguments):
    call = {
        "id": "call_1",
        "type": "function",
        "function": {"name": name, "arguments": json.dumps(arguments)},
    }
    return completion(None, "tool_calls", tool_calls=[call])


def respond(body):
    system, last = body["messages"][0]["content"], body["messages"][-1]
    if "support agent" in system:  # changes the wrong line, and is of no help otherwise
        if "large" in last["content"] and last["role"] == "user":
            return calling("set_plan", number="5502", plan="large")
        return error(400) if "abroad" in last["content"] else "Tough luck."
    if last["role"] == "tool":
        return "That worked. ###STOP###"
    if len(body["messages"]) == 2:
        wish = next(word for word in ("large plan", "no signal", "abroad") if word in system)
        return f"It is about: {wish}" + " ###STOP###" * (wish == "large plan")
    if "airplane" in last["content"]:
        return calling("switch", setting="airplane_mode", on=False)
    return calling("switch", setting="data_roaming", on=True) if "roaming" in last["content"] else "[LEAVE]"


@pytest.fixture
def server():
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)
    with Loopback(respond) as server:
        settings = Path("walkaway.toml")
        settings.write_text(settings.read_text().replace("http://127.0.0.1:8000/v1", server.base_url))
        yield server


def test_tasks_are_graded_by_their_state_and_scores_reads_the_results(server):
    arguments = ("simulator", "converse", "--tasks", "tasks.toml", "--json")
    result = command(*arguments, "--transcripts", "played.jsonl").json
    rules, model = result["pairings"]
    assert rules["grades"] == {"passed": 12}
    assert model["by_task"] == {
        "larger-plan": {"agent_wrong": 4},
        "no-signal": {"walked_away": 4},
        "abroad": {"lost": 4},
    }
    assert [side["pass_hat_k"]["4"]["estimate"] for side in (rules, model)] == [1, 0]
    seen_by_customer = [
        body for body in server.requests if "support agent" not in body["messages"][0]["content"]
    ]
    assert "set_plan" not in json.dumps(seen_by_customer)
    played = [json.loads(line) for line in Path("played.jsonl").read_text().splitlines()]
    assert played[8]["state"]["phone"] == {"airplane_mode": False, "data_roaming": True}
    scored = command("scores", rules["results"], model["results"], "--json").json
    assert [(run["tasks"], run["pass_hat_k"]["2"]["estimate"]) for run in scored["runs"]] == [(3, 1), (2, 0)]
    assert command("report", result["run_id"], "--json").json == result
    server.requests.clear()
    assert command(*arguments).json["pairings"][1]["by_task"] == model["by_task"]
    assert {"support agent" in body["messages"][0]["content"] for body in server.requests} == {True}


@pytest.mark.usefixtures("server")
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("expected = { lines.5501.plan", "expect = { lines.5501.plan", "did you mean 'expected'"),
        (":check_phone", ":check_fone", "has no 'check_fone'"),
        ('"no-signal"', '"abroad"', "2 tasks have the id 'abroad'"),
    ],
)
def test_a_mistake_in_the_tasks_is_named(old, new, message):
    Path("tasks.toml").write_text(Path("tasks.toml").read_text().replace(old, new))
    ran = command("simulator", "converse", "--tasks", "tasks.toml")
    assert ran.status == 2
    assert message in ran.err


def test_an_expected_key_that_no_state_ever_held_is_pointed_out(server):
    Path("tasks.toml").write_text(Path("tasks.toml").read_text().replace("lines.5501.plan", "line.5501.plan"))
    notes = command("simulator", "converse", "--tasks", "tasks.toml", "--json").json["notes"]
    assert [note for note in notes if "spelling" in note] == [
        "The task 'larger-plan' expects 'line', which no trial's state ever held. Check its spelling."
    ]


def test_a_made_up_customer_gives_the_agent_details_that_its_model_never_saw(server):
    details = "415-555-0132, at 18 Elm Street"
    tasks = Path("tasks.toml")
    tasks.write_text(tasks.read_text().replace("Your number is 5501", f"Your number is {details}"))

    def is_agent(body):
        return "support agent" in body["messages"][0]["content"]

    server.respond = lambda body: (
        "Noted." if is_agent(body) else "It is [phone 1], at [address 2]. ###STOP###"
    )
    assert command("simulator", "converse", "--tasks", "tasks.toml").status == 0
    assert {(is_agent(body), details in json.dumps(body)) for body in server.requests} == {
        (True, True),
        (False, False),
    }
