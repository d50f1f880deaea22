import json
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from tests.builders import (
    at,
    chat,
    command,
    is_judge,
    judge,
    loaded,
    models_at,
    write_logs,
    write_table,
)
from tests.engine.test_erasure import found_in_workspace
from tests.loopback import Loopback
from walkaway.commands.perceiver import teaching
from walkaway.commands.perceiver.teaching_gain import measure_gain
from walkaway.core.turns import STAGES
from walkaway.perceivers.embedded_perceiver import ClassifierModel

TAUGHT = "[perceiver]\ntaught = true\n"
JARGON = {"resisting": "The blue form then", "deciding": "The green form then"}


@pytest.fixture(autouse=True, scope="module")
def one_shipped_model():
    """Each command would fit the shipped head again."""
    shipped = ClassifierModel()
    with pytest.MonkeyPatch.context() as patch:
        for name in ("read", "complete"):
            patch.setattr(ClassifierModel, name, getattr(shipped, name))
        yield


def stage_of(number, turn):
    return list(JARGON)[(number + turn) % 2]


def shop(customers=20, says=lambda number, turn: JARGON[stage_of(number, turn)]):
    """Two conversations a customer. Those of the first are older than the rest."""
    chats = [
        chat(f"c{n}x", 3, day=50 * (n > 1), customer_id=f"u{n // 2}", paid=n % 4 == 0, language="en")
        for n in range(2 * customers)
    ]
    for number, conversation in enumerate(chats):
        for turn, message in enumerate(conversation["messages"][1::2], 1):
            message["content"] = f"{says(number, turn)} <said{number}x>"
    return chats


def load(chats):
    with loaded(chats, workspace=".walkaway", scope="add"):
        pass


def table(name="ann.csv", conversations=range(40), stage=stage_of):
    rows = [
        {"conversation_id": f"c{n}x", "customer_turn": turn, "stage": stage(n, turn)}
        for n in conversations
        for turn in (1, 2, 3)
    ]
    return write_table(name, rows)


def stored(query):
    with duckdb.connect(".walkaway/walkaway.duckdb") as store:
        return store.sql(query).fetchall()


def teach(*arguments):
    return command("perceiver", "teach", *arguments, "--json")


def test_it_learns_a_teams_jargon_and_only_the_setting_turns_it_on():
    load(shop())
    result = teach(table(conversations=range(30))).json
    assert (result["people"]["turns"], result["people"]["customers"], result["model"]) == (90, 15, None)
    assert result["people"]["verdict"] == "better"
    score = ("perceiver", "score", table("others.csv", range(30, 40)), "--json")
    assert command(*score).json["majority"]["all"]["same_share"] < 0.6
    Path("walkaway.toml").write_text(TAUGHT)
    assert command(*score).json["majority"]["all"]["same_share"] == 1
    checked = command("check", "perceiver", "--json").json
    assert "taught with 90 labels by people" in checked["suites"][0]["model"]


def test_labels_that_only_memory_could_match_show_no_gain_in_teach_score_or_audit():
    words = [first + second + "ix" for first in "bdfgk" for second in "aeio"]
    chats = shop(says=lambda number, turn: f"{words[number // 2]} " * 3)
    load(chats)
    given = {number: list(JARGON)[number // 2 * 7 % 20 < 10] for number in range(40)}
    labels = table(conversations=range(0, 40, 2), stage=lambda number, turn: given[number])
    taught = teach(labels)
    assert taught.json["people"]["verdict"] != "better"
    assert "raised" not in taught.err
    Path("walkaway.toml").write_text(TAUGHT)
    scored = command("perceiver", "score", labels, "--json").json
    assert scored["majority"]["all"]["kappa"] == pytest.approx(taught.json["people"]["kappa_after"])
    assert stored("select avg((stage = perceived_stage)::int) from people_labels")[0][0] < 0.7

    # Each customer's second conversation taught it nothing, and is held out with the first.
    both = table("both.csv", stage=lambda number, turn: given[number])
    assert command("perceiver", "score", both, "--json").json["majority"]["all"]["same_share"] < 0.7
    Path("walkaway.toml").write_text(f'{TAUGHT}[simulators.copier]\nkind = "retrieval"')
    assert command("audit", write_logs("logs.jsonl", chats), "--as-of", at(days=59)).status == 0
    audited = stored(
        "select conversation_id, stage from labels join probes using (probe_id) "
        "where simulator is null and stage is not null"
    )
    for half in (0, 1):
        same = [given[int(name[1:-1])] == stage for name, stage in audited if int(name[1:-1]) % 2 == half]
        assert sum(same) / len(same) < 0.7


@pytest.mark.parametrize(
    ("mended", "customers", "verdict"), [(2, 60, "inconclusive"), (25, 60, "better"), (25, 9, "inconclusive")]
)
def test_a_gain_is_claimed_only_beyond_noise(mended, customers, verdict):
    stages = [STAGES[n % 2] for n in range(60)]
    before = [STAGES[4]] * 30 + stages[30:]
    turns = {"stage": stages, "before": before, "after": stages[:mended] + before[mended:]}
    ids = {"conversation_id": [f"c{n % customers}" for n in range(60)], "customer_id": None}
    gain = measure_gain(pd.DataFrame(turns | ids))
    assert (gain.gain.estimate > 0, gain.verdict) == (True, verdict)


def test_a_teach_can_replace_the_last_and_a_refused_one_loses_nothing(monkeypatch):
    load(shop())
    teach(table())
    refusals = {
        "at least 30 labelled turns from 10 customers": [table("few.csv", range(18)), "--replace"],
        "no stage had a majority": [table(), table("bo.csv", stage=lambda *_: "exploring")],
        "no labels by a language model": [table(), "--from-model"],
        "Name the sheets": [],
    }
    for message, arguments in refusals.items():
        refused = teach(*arguments)
        assert (refused.status, message in " ".join(refused.err.split())) == (2, True)
    monkeypatch.setattr(teaching, "MOST_TURNS", 100)
    assert "at most 100 turns" in teach(table()).err
    assert teach(table(conversations=range(20)), "--replace").json["replaced_turns"] == 120
    assert stored("select count(*) from taught_turns") == [(60,)]


def test_taught_labels_add_up_and_a_labellers_later_one_wins():
    def first_turns():
        query = "select conversation_id, stage from taught_turns where json_array_length(prefix) = 1"
        return dict(stored(query))

    load(shop())
    teach(table(conversations=range(20)), table("bo.csv", range(2)))
    stored("update taught_turns set taught_at = '2001-01-01' returning 1")
    later = teach(table(conversations=[0, 2, 20], stage=lambda *_: "exploring")).json
    assert (later["people"]["turns"], later["replaced_turns"]) == (60, 6)
    stages = first_turns()
    assert [stages.get(f"c{n}x") for n in (0, 1, 2, 20)] == [None, "resisting", "exploring", "exploring"]
    assert stored("select count(*) from taught_turns where taught_at > '2002-01-01'") == [(3,)]

    teach(table("cy.csv", [0], stage=lambda *_: "exploring"))  # which settles the tie between the other two
    assert first_turns() == stages | {"c0x": "exploring"}


def test_scored_labels_add_up_and_a_labellers_later_one_wins():
    def score(*arguments):
        return command("perceiver", "score", *arguments, "--json").json

    load(shop())
    assert score(table(conversations=range(20)))["turns"] == 60
    later = score(table(conversations=[19, 20], stage=lambda *_: "exploring"), table("bo.csv", [0]))
    assert (later["turns"], [side["all"]["turns"] for side in later["labellers"].values()]) == (63, [63, 3])
    assert stored("select count(*) from people_labels where stage = 'exploring'") == [(6,)]
    assert "Earlier labels count too: 57 by ann" in later["notes"][0]
    assert later["notes"][1].endswith("same name: 3.")
    assert score("bo.csv", "--replace")["turns"] == 3


@pytest.mark.parametrize("section", ["perceiver", "second_perceiver"])
@pytest.mark.parametrize("more", [[], ["--dry-run"]])
def test_with_nothing_taught_a_run_stops_before_any_call(section, more):
    Path("walkaway.toml").write_text(f"[{section}]\ntaught = true")
    refused = command("audit", write_logs("logs.jsonl", shop(2)), *more)
    assert (refused.status, "walkaway perceiver teach" in " ".join(refused.err.split())) == (2, True)


def test_erasure_reaches_taught_turns_that_outlived_their_logs():
    with loaded(shop(), workspace=".walkaway"):
        pass
    teach(table())
    with loaded([chat("new", paid=True)], workspace=".walkaway"):
        pass
    assert stored("select count(*) from raw_messages where content like '%said%'") == [(0,)]
    assert command("forget", "--customer", "u3", "--json").json["conversations"] == 2
    assert found_in_workspace("said6x", "c7x", "said8x") == ["said8x"]
    stored("update taught_turns set taught_at = '2001-01-01' where conversation_id = 'c8x' returning 1")
    with loaded([chat("new", paid=True)], workspace=".walkaway", settings="[privacy]\nretention_days = 3000"):
        pass
    assert found_in_workspace("said8x", "said9x") == ["said9x"]


def test_a_models_labels_teach_it_for_free_and_erasure_changes_it(monkeypatch):
    write_logs("logs.jsonl", shop(12, lambda number, turn: f"I am {stage_of(number, turn)}"))
    copier = '[simulators.copier]\nkind = "retrieval"\n'
    audit = ("audit", "logs.jsonl", "--as-of", at(days=59), "--json")
    with Loopback(lambda body: judge(body) if is_judge(body) else "Fine") as server:
        Path("walkaway.toml").write_text(models_at(server, copier))
        assert command(*audit).status == 0
        server.requests.clear()
        by_model = teach("--from-model")
        assert (by_model.json["people"], "No person gave" in by_model.err) == (None, True)
        real = stored("select text, stage, prefix from taught_turns where not is_simulated")
        assert len(real) == 72  # first turns are in no probe, so those come from the fit
        assert all(
            stage in text and json.loads(prefix)[-1]["speaker"] == "agent" for text, stage, prefix in real
        )

        people = table(conversations=[5], stage=lambda *_: "exploring")
        with monkeypatch.context() as patch:
            patch.setattr(teaching, "MOST_TURNS", 60)
            assert teach(people, "--from-model").json["model"]["turns"] == 57
        both = teach(people, "--from-model").json
        assert (both["people"]["turns"], both["model"]["turns"]) == (3, by_model.json["model"]["turns"] - 3)
        assert stored("select distinct stage from taught_turns where is_by_people") == [("exploring",)]
        assert server.requests == []

    Path("walkaway.toml").write_text(TAUGHT + copier)
    first = command(*audit).json["provenance"]["perceiver"]
    assert "3 labels by people and" in first["model"]
    assert command(*audit, "--dry-run").status == 0
    assert teach(people, "--from-model").json["model"] == both["model"]  # its own labels teach it nothing

    ((copied,),) = stored(
        "select max(regexp_extract(text, 'said(\\d+)x', 1)::int) from taught_turns where is_simulated"
    )
    command("forget", "--customer", f"u{copied // 2}")
    assert found_in_workspace(f"said{copied}x", f"c{copied}x", "said0x") == ["said0x"]
    Path("walkaway.toml").write_text(f"{TAUGHT}{copier}[privacy]\nretention_days = 30")
    assert command(*audit).json["provenance"]["perceiver"]["identity"] != first["identity"]
    assert found_in_workspace("said0x", "said1x", "said2x") == ["said2x"]
