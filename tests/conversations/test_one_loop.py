"""One customer, goal, seed and agent give one conversation, whichever way they are brought together."""

import json
from pathlib import Path

import httpx
import pytest

import walkaway
from tests.builders import command, models_at, write_logs
from tests.loopback import Loopback
from tests.simulators.fitting.shop import shop_chat
from tests.simulators.serving.served import STOP, as_a_harness_sends, respond, serving
from walkaway.commands.converse.graded import trials
from walkaway.conversations.serving import file_customer
from walkaway.core.digest import seed_from
from walkaway.engine.probes import played
from walkaway.perceivers.embeddings import Embeddings
from walkaway.simulators.fitting.cross_fit import CrossFit
from walkaway.simulators.simulator_file import read_file

MAX_TURNS, TRIALS, GOAL = 6, 12, "Pay at most $45."
AGENT = """
def reply(messages, profile):
    turn = len(messages) // 2
    return ["Now a word about the price for you", f"Now a word about the sign for you, at ${60 - 5 * turn}"][turn > 1]
"""
SETTINGS = f"""
[[logs]]
path = "logs.jsonl"
[converse]
openings = 2
trials = {TRIALS}
max_turns = {MAX_TURNS}
[agents.seller]
callable = "one_loop_agent:reply"
version = 1
[simulators.shop]
kind = "gated"
embeddings = false
"""
TASKS = f'greeting = "Now a word about the hello for you"\n[[tasks]]\nid = "t"\ngoal = "{GOAL}"\nexpected = {{}}\n'
SERVED_ENDINGS = {"leaving": "left", "deciding": "goal_met"}


@pytest.fixture
def shop(monkeypatch):
    write_logs("logs.jsonl", [shop_chat(number) for number in range(40)])
    Path("one_loop_agent.py").write_text(AGENT)
    Path("tasks.toml").write_text(TASKS)
    with Loopback(respond) as server:
        Path("walkaway.toml").write_text(models_at(server, SETTINGS))
        command("simulator", "fit")
        # A run leaves its customer out of the fit, and a file holds everyone.
        fit = read_file(Path("shop.simulator.json")).as_fit(Embeddings())
        monkeypatch.setattr(CrossFit, "without_customer_of", lambda *_: fit)
        # Each way keeps its own numbering of turns, on which cached calls depend.
        monkeypatch.setattr(played, "seed_from", lambda _, __, ___, trial, turns: seed_from(trial, turns))
        monkeypatch.setattr(
            trials, "seed_from", lambda _, __, ___, trial, turns: seed_from(trial, turns // 2)
        )
        monkeypatch.setattr(
            file_customer, "seed_from", lambda seed, *more: seed_from(seed, len(more[-1]) // 2)
        )
        monkeypatch.setattr(file_customer, "_lasting_seed", lambda *given: seed_from(given[-1], 0))
        yield


def replayed(ask, messages):
    from one_loop_agent import reply

    while True:
        if messages[-1]["role"] == "user":
            messages.append({"role": "assistant", "content": reply(messages, {})})
        text, told = ask(messages)
        messages += [{"role": "user", "content": text}] * bool(text)
        if told["ending"]:
            return messages, told["ending"], told["outcome"]


@pytest.mark.usefixtures("shop")
def test_converse_a_task_python_and_the_endpoint_play_the_same_conversations():
    command("simulator", "converse", "--transcripts", "openings.jsonl")
    command("simulator", "converse", "--tasks", "tasks.toml", "--transcripts", "tasks.jsonl")
    with (
        walkaway.load_simulator("shop.simulator.json") as customer,
        serving() as url,
        httpx.Client(base_url=url, trust_env=False) as client,
    ):

        def in_python(messages):
            answer = customer.answer(messages, goal=goal, seed=line["trial"], max_turns=MAX_TURNS)
            return answer.text, vars(answer)

        def served(messages):
            body = {"messages": as_a_harness_sends(messages, goal or ""), "seed": line["trial"]}
            reply = client.post(
                "/chat/completions", json={**body, "walkaway": {"max_turns": MAX_TURNS}}
            ).json()
            return reply["choices"][0]["message"]["content"].replace(STOP, ""), reply["walkaway"]

        for name, goal, given in (("openings.jsonl", None, 2), ("tasks.jsonl", GOAL, 1)):  # noqa: B007
            lines = [json.loads(line) for line in Path(name).read_text().splitlines()]
            assert {"bought"} < {line["outcome"] for line in lines}
            for line in lines:
                # In a task the agent gets to act on the customer's last words.
                said = line["messages"][: 2 * MAX_TURNS]
                expected = (said, SERVED_ENDINGS.get(line["ending"], line["ending"]), line["outcome"])
                assert replayed(in_python, said[:given]) == replayed(served, said[:given]) == expected
