"""The checks on the perceiver, on one audit whose perceivers have planted faults."""

import csv
import json
import re
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.builders import at, chat, command, judge, models_at, write_logs, write_payments, write_table
from tests.loopback import Loopback
from walkaway.core.errors import WalkawayError
from walkaway.store.data_checks import check_labels
from walkaway.store.database import open_store

AUDIT = ("audit", "logs.jsonl", "--payments", "payments.csv", "--json")


def respond(body):
    """The second perceiver takes resisting for exploring. Hindsight makes the first do the same."""
    if body["model"] == "backbone":
        return "=1+1;=2+2 still considering"
    if body["model"] == "other" or "later_turns" in body["messages"][-1]["content"]:
        return judge(body).replace("resisting", "exploring")
    return judge(body)


def settle(server, second=""):
    other = f'[models.other]\nbase_url = "{server.base_url}"\nmodel = "other"\n{second}'
    Path("walkaway.toml").write_text(
        models_at(server, f'look_ahead = true\n[second_perceiver]\nmodel = "other"\n{other}')
    )


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("instrument")
    with pytest.MonkeyPatch.context() as patch, Loopback(respond) as server:
        patch.chdir(folder)
        chats = [chat(f"c{number}", 6, customer_id=f"u{number}") for number in range(16)]
        for number, found in enumerate(chats):
            for message in found["messages"][1::2]:
                message["content"] += f" me@example.com\n-2 {'resisting' if number % 2 else 'deciding'}"
        write_logs("logs.jsonl", chats)
        write_payments(
            "payments.csv", [{"conversation_id": f"c{n}", "paid_at": at(8)} for n in range(0, 16, 2)]
        )
        settle(server)
        result = command(*AUDIT).json
        assert command("perceiver", "export", "--json").json["rows"] == 16
        with Path("sheet.csv").open(encoding="utf-8-sig", newline="") as stream:
            sheet = list(csv.DictReader(stream))
        yield SimpleNamespace(
            folder=folder, server=server, result=result, requests=list(server.requests), sheet=sheet
        )


@pytest.fixture
def run(audited, monkeypatch):
    monkeypatch.chdir(audited.folder)
    settle(audited.server)
    return audited


def filled(sheet, name, **renamed):
    """Scripted labels: the turn's last word, which is also what the perceiver reads."""
    stages = [row["turn_to_label"].split()[-1] for row in sheet]
    rows = [
        {**row, "stage": renamed.get(stage, stage).upper()} for row, stage in zip(sheet, stages, strict=True)
    ]
    return write_table(name, rows)


def test_delta_is_given_under_each_perceiver(run):
    second = run.result["instrument"]["second_perceiver"]
    delta = second["delta"]["persona"]
    assert [delta[name]["estimate"] for name in ("first", "second", "difference")] == [4, 3, -1]
    assert [second["agreement"][side]["same_share"] < 1 for side in ("real", "simulated")] == [True, False]
    assert "other" in run.result["provenance"]["second_perceiver"]["model"]
    assert any("Δ depends on the perceiver" in note for note in run.result["notes"])


def test_hindsight_that_depends_on_the_outcome_is_found(run):
    ahead = run.result["instrument"]["look_ahead"]
    assert [ahead[name]["estimate"] for name in ("shift_non_buyers", "shift_buyers", "difference")] == [
        1,
        0,
        -1,
    ]
    assert any("depends on the outcome" in note for note in run.result["notes"])


def test_later_turns_are_masked_stop_at_the_cut_and_reach_only_the_first_perceiver(run):
    ahead = [body for body in run.requests if "later_turns" in json.dumps(body)]
    assert {body["model"] for body in ahead} == {"judge"}
    assert not re.search("example.com|still considering", json.dumps(ahead))
    quoted = re.findall(r"<c(\d+) \w+ (\d)>", json.dumps(ahead))
    assert max(turn for number, turn in quoted if int(number) % 2 == 0) == "4"


@pytest.mark.parametrize("reading", ["second", "look_ahead"])
def test_a_missing_reading_fails_the_data_check(run, reading):
    with open_store(Path(".walkaway/walkaway.duckdb")) as store:
        store.execute("begin")
        store.execute("delete from labels where reading = ?", reading)
        with pytest.raises(WalkawayError, match="labelled or lost"):
            check_labels(store, run.result["run_id"])
        store.execute("rollback")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[perceiver]\nlook_ahead = true", "could not fail"),
        ('[second_perceiver]\nmodel = "absent"', "[second_perceiver] names the model"),
        ('[second_perceiver]\nmodel = "embedded"\nlook_ahead = true', "move it to [perceiver]"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    Path("walkaway.toml").write_text(settings)
    ran = command(*AUDIT)
    assert (ran.status, message in ran.err) == (2, True)


def test_the_second_perceivers_key_is_checked_before_any_call(run):
    settle(run.server, 'api_key_env = "WALKAWAY_UNSET_KEY"')
    ran = command(*AUDIT)
    assert (ran.status, "WALKAWAY_UNSET_KEY" in ran.err, run.server.requests) == (2, True, run.requests)


def test_the_second_perceivers_language_is_checked_before_any_call(run):
    Path("walkaway.toml").write_text(models_at(run.server, "[second_perceiver]"))
    logs = write_logs("sw.jsonl", [chat(f"j{n}", language="sw", paid=n == 0) for n in range(2)])
    ran = command("audit", logs, "--workspace", "swahili")
    assert (ran.status, "[second_perceiver]" in ran.err, run.server.requests) == (2, True, run.requests)


def test_the_sheet_is_balanced_and_shows_each_conversation_once(run):
    numbers = [int(re.search(r"<c(\d+)", row["conversation_so_far"])[1]) for row in run.sheet]
    kinds = [
        (n % 2, "considering" in row["turn_to_label"]) for n, row in zip(numbers, run.sheet, strict=True)
    ]
    assert sorted(numbers) == list(range(16))
    assert list(Counter(kinds).values()) == [4] * 4
    assert [row["row_id"] for row in run.sheet] == sorted(row["row_id"] for row in run.sheet)


def test_the_sheet_defines_the_stages_and_holds_no_formula(run):
    text = Path("sheet.csv").read_text(encoding="utf-8")
    assert text.startswith("\ufeffrow_id,")
    assert "deciding: commits" in text.splitlines()[0]
    assert not re.search(r'(^|[,;])"?[=+@-]', text, re.MULTILINE)


def test_a_sheet_is_never_overwritten(run):
    Path("mine.csv").write_text("labels")
    assert command("perceiver", "export", "--out", "mine.csv").status == 2
    assert Path("mine.csv").read_text() == "labels"


def test_a_plain_table_is_scored_up_to_the_cut(run):
    given = [("c0", 2, "deciding"), ("c1", 1, "resisting"), ("c2", 6, "deciding")]
    rows = [dict(zip(("conversation_id", "customer_turn", "stage"), row, strict=True)) for row in given]
    result = command("perceiver", "score", write_table("plain.csv", rows), "--json").json
    assert (result["turns"], result["majority"]["real"]["kappa"]["estimate"]) == (2, 1)
    assert "past the cut: 1, first in plain.csv, line 4" in result["notes"][0]
    ran = command("perceiver", "score", write_table("plain.csv", [{**rows[0], "conversation_id": "absent"}]))
    assert (ran.status, "plain.csv, line 2" in ran.err) == (2, True)


@pytest.mark.slow
def test_scored_sheets_reach_later_audits_of_the_same_perceiver_only(run):
    assert any("unchecked" in note for note in run.result["notes"])
    sheets = [
        filled(run.sheet, "ann.csv"),
        filled(run.sheet, "bo.csv"),
        filled(run.sheet, "cy.csv", deciding="engaging"),
    ]
    scored = command("perceiver", "score", *sheets, "--replace", "--json").json
    assert (scored["calls"]["made"], scored["majority"]["all"]["kappa"]["estimate"]) == (0, 1)
    assert [scored["labellers"]["cy"][side]["same_share"] for side in ("real", "simulated")] == [0.5, 1]
    assert 0 < scored["among_labellers"]["kappa"]["estimate"] < 1
    assert "data:image/svg" in Path(scored["report"]).read_text()

    later = command(*AUDIT).json
    assert later["instrument"]["people"]["majority"] == scored["majority"]
    assert "Fleiss" in Path(later["report"]).read_text()
    Path("walkaway.toml").write_text(
        models_at(run.server).replace('"judge"\nretries', '"judge"\nrevision = "2"\nretries')
    )
    assert command(*AUDIT).json["instrument"]["people"] is None
