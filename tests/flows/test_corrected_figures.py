"""From an exported sheet to corrected figures, with a perceiver that misses every polite no."""

import csv
from pathlib import Path

import pytest

from tests.builders import chat, command, is_judge, judge, models_at, write_logs, write_table
from tests.loopback import Loopback
from walkaway.store.database import open_store
from walkaway.workflows.audit.perceiver_checks import correct_run

FIGURES = ("bias_non_buyers", "bias_buyers", "delta", "marginal_bias")
SETTINGS = "[sample]\nspot = 0\n"


def respond(body):
    return judge(body).replace("resisting", "exploring") if is_judge(body) else "I am considering"


def estimates(figures):
    return [figures[name]["estimate"] for name in FIGURES]


@pytest.mark.slow
def test_a_labelled_sheet_corrects_the_next_audit_for_free(prefect_url):
    chats = [chat(f"c{n}", 3, customer_id=f"u{n // 2}", paid=n % 2 == 0) for n in range(56)]
    for conversation in chats:
        for message in conversation["messages"][1::2]:
            message["content"] += " considering" if conversation["paid"] else " resisting"
    write_logs("logs.jsonl", chats)
    with Loopback(respond) as server:
        Path("walkaway.toml").write_text(models_at(server, SETTINGS))
        shown = command("audit", "logs.jsonl")
        first = command("report", "--json").json
        assert first["instrument"]["corrected"] is None
        for text in (shown.out + shown.err, Path(first["report"]).read_text()):
            assert text.count("probably too small") == 1

        command("perceiver", "export")
        with Path("sheet.csv").open(encoding="utf-8-sig", newline="") as stream:
            rows = [{**row, "stage": row["turn_to_label"].split()[-1]} for row in csv.DictReader(stream)]
        table = [
            {"conversation_id": conversation["id"], "customer_turn": turn, "stage": "deciding"}
            for conversation in chats
            for turn in (2, 3)
        ]
        scored = command("perceiver", "score", write_table("ann.csv", rows), write_table("plain.csv", table))
        assert scored.status == 0, scored.err
        result = command("audit", "logs.jsonl", "--json").json
        assert result["calls"]["made"] == 0
        assert result["simulators"] == first["simulators"]
        assert estimates(result["simulators"]["persona"]) == pytest.approx([2, 0, 2, 1])
        assert estimates(result["instrument"]["corrected"]["persona"]) == pytest.approx([3, 0, 3, 1.5])
        page = Path(result["report"]).read_text()
        assert "+3.00 [+3.00, +3.00]" in page
        assert "probably too small" not in page
        assert command("report", "--json").json == result

    with open_store(Path(".walkaway/walkaway.duckdb")) as store:
        key, run_id = store.value("select perceiver_key from people_labels"), result["run_id"]
        # The replies that a changed simulator still gives are no random sample of its replies.
        store.execute("update simulated_turns set text = 'No' where run_id = ? and probe_id < '4'", run_id)
        changed = correct_run(store, run_id, key, 0.5, 0)["persona"]
        assert (changed.delta, changed.labels["bias"]["buyers"]) == (None, {"real": 14, "simulated": 0})
        store.execute("delete from people_labels where labeller = 'ann'")
        assert correct_run(store, run_id, key, 0.5, 0) is None
        store.execute("delete from sheet_rows")
        assert correct_run(store, run_id, key, 0.5, 0) is None
