import json
from pathlib import Path

import pytest

from tests.builders import command, is_judge, judge, models_at, write_logs
from tests.loopback import Loopback
from tests.simulators.fitting.shop import obedient, shop_chat

AGENTS = """
def as_in_the_logs(messages, profile):
    topic = ["feature", "price", "sign", None][min(len(messages) // 2 - 1, 3)]
    return f"Now a word about the {topic} for you" if topic else "Are you still there my friend?"
"""
SETTINGS = """
[[logs]]
path = "logs.jsonl"
[converse]
openings = 40
trials = 2
max_turns = 6
[simulators.gated]
kind = "gated"
[simulators.persona]
kind = "persona"
[agents.closer]
callable = "shop_agents:as_in_the_logs"
version = 1
[agents.nagger]
model = "backbone"
system = "You sell."
"""


def respond(body):
    if is_judge(body):
        return judge(body)
    system = body["messages"][0]["content"]
    if system == "You sell.":
        return "Are you still there my friend?"
    if "ordinary person" in system:  # the persona never leaves, and gives in to nagging
        return "I am deciding" if json.dumps(body).count("still there") > 2 else "I am engaging"
    return obedient(body)


def test_whole_conversations_show_who_stays_too_long_and_that_the_ranking_changes(prefect_url):
    write_logs("logs.jsonl", [shop_chat(number) for number in range(80)])
    Path("shop_agents.py").write_text(AGENTS)
    with Loopback(respond) as server:
        Path("walkaway.toml").write_text(SETTINGS + models_at(server))
        result = command("simulator", "converse", "--transcripts", "played.jsonl", "--json").json
    found = {(pairing["simulator"], pairing["agent"]): pairing for pairing in result["pairings"]}
    real, gated, persona = result["real"], found["gated", "closer"], found["persona", "closer"]
    assert real["turns"]["estimate"] == pytest.approx(4)
    assert real["reach_deciding"]["estimate"] + real["leave"]["estimate"] == pytest.approx(1)
    assert gated["gap"]["turns"]["estimate"] == pytest.approx(0, abs=0.3)
    assert gated["gap"]["leave"]["low"] < 0 < gated["gap"]["leave"]["high"]
    assert persona["endings"] == {"max_turns": 80}
    assert persona["gap"]["turns"]["estimate"] == pytest.approx(2)
    assert result["ranking"]["answer"] == "changes"

    played = [json.loads(line) for line in Path("played.jsonl").read_text().splitlines()]
    assert len(played) == 4 * 40 * 2
    assert all(line["messages"][:2] == shop_chat(int(line["opening"][1:]))["messages"][:2] for line in played)
    page = Path(result["report"]).read_text()
    assert "ranking changes with the simulator" in page
    assert "said c" not in page
    assert command("report", "--json").json == result
    assert "no run" in command("perceiver", "export").err
    assert command("forget", "--customer", "u1-1").status == 0


def test_it_needs_an_agent():
    ran = command("simulator", "converse", write_logs("logs.jsonl", [shop_chat(1)]))
    assert ran.status == 2
    assert "[agents.NAME]" in ran.err
