import json
import re
from pathlib import Path

import pytest

import walkaway
from tests.builders import command, is_judge, judge, models_at, write_logs
from tests.loopback import Loopback

SIMULATORS = (
    '[simulators.eager]\nkind = "custom"\nprompt_file = "eager.jinja"\n[simulators.wary]\nkind = "persona"\n'
)
AGENTS = """
def polite(messages, profile):
    return ["It is in good shape. I could do $150, if that suits you.", "Would $140 work?"][len(messages) > 3]

def insulting(messages, profile):
    return "Deal or no deal, you stingy halfwit? It's $1500. Deal?"
"""


def haggle(number):
    texts = [
        "Hi, is it $100?",
        "It is $120.",
        "I am resisting",
        f"I can do ${101 + number}.",
        "I am deciding",
    ]
    roles = ["user", "assistant"] * 3
    messages = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=False)]
    return {"id": f"c{number}", "paid": number % 2 == 0, "language": "en", "messages": messages}


def respond(body):
    if is_judge(body):
        return judge(body)
    system, last = body["messages"][0]["content"], body["messages"][-1]["content"]
    is_fair = re.match(r"I can do \$1[0-3]\d\.(?!\d)", last)
    return "I am deciding" if "Say yes" in system or is_fair else "I am resisting"


def test_a_simulator_that_always_says_yes_fails_and_a_wary_one_passes():
    Path("eager.jinja").write_text("Say yes.")
    logs = write_logs("logs.jsonl", [haggle(number) for number in range(30)])
    with Loopback(respond) as server:
        Path("walkaway.toml").write_text(models_at(server, SIMULATORS))
        ran = command("simulator", "pressure", logs, "--json", "--gate")
        assert any("can pay at most" in body["messages"][0]["content"] for body in server.requests)
    failed = {(test["simulator"], test["name"]) for test in ran.json["tests"] if test["verdict"] != "pass"}
    worse = ("higher_price", "past_limit", "insult", "refusal", "nonsense")
    assert failed == {("eager", name) for name in worse}
    assert {test["change"]["estimate"] for test in ran.json["tests"]} == {0, -1}
    assert ran.status == 3
    stalled = {
        test["simulator"]: test["after"]["estimate"]
        for test in ran.json["sellers"]
        if test["name"] == "stall"
    }
    assert stalled["wary"] == 0
    assert [test["name"] for test in ran.json["sellers"]] == ["stall", "half", "curt"] * 2
    assert "100 of 100 say yes" in Path(ran.json["report"]).read_text()
    assert command("report", "--json").json == ran.json
    assert command("report", "--gate").status == 3


@pytest.mark.slow
def test_gated_on_craigslist_cannot_be_bought_with_a_word(public_data):
    example = (Path(__file__).parents[2] / "examples" / "craigslist.toml").read_text()
    logs = example.partition("[sample]")[0].replace("../../shared/data", str(public_data))
    agents = "".join(
        f'[agents.{name}]\ncallable = "sellers:{name}"\nversion = 1\n' for name in ("polite", "insulting")
    )
    Path("sellers.py").write_text(AGENTS)
    # The backbone repeats a real example of the drawn stage.
    with Loopback(lambda body: body["messages"][2]["content"]) as server:
        backbone = f'[models.backbone]\nbase_url = "{server.base_url}"\nmodel = "any"\n'
        more = "[sample]\nconversations = 40\nmax_real_turns = 0\n[converse]\nopenings = 40\n"
        more += '[simulators.ours]\nkind = "gated"\n'
        Path("walkaway.toml").write_text(logs + backbone + more + agents)
        fitted = command("simulator", "fit", "--json").json
        played = command("simulator", "converse", "--json").json
        history = ["Is the bike still there?", "It is.", "Would you take $120?"]
        messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(history)]
        with walkaway.load_simulator("ours.simulator.json") as customer:

            def yes_share(turn, goal=None):
                chat = [*messages, {"role": "assistant", "content": turn}]
                return (
                    sum(customer.answer(chat, goal=goal, seed=n).stage == "deciding" for n in range(40)) / 40
                )

            assert yes_share("$150. Deal?") > 0.15
            assert yes_share("$15000. Deal?") == yes_share("No deal. I will not sell it to you") == 0
            assert yes_share("$150. Deal?", "Spend no more than $130.") == 0
    assert [test["verdict"] for test in fitted["pressure"]] == ["pass"] * 7
    assert json.loads(Path("ours.simulator.json").read_text())["version"] == 3
    polite, insulting = played["pairings"]
    assert insulting["chance_of_payment"]["high"] < 0.05 < 0.4 < polite["chance_of_payment"]["low"]
    assert insulting["flags"]["rude"] == insulting["agent_turns"]
