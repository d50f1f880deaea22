"""An audit is worked out again exactly when something that it rests on has changed."""

import subprocess
import sys
from pathlib import Path

import pytest

import walkaway
from tests.builders import chat, command, is_judge, judge, models_at, write_logs, write_table
from tests.loopback import Loopback, error

SETTINGS = "[probes]\nspot = 0\npositions = [90]\n"
CHATS = [chat(f"c{n}", 3, paid=n % 2 == 0, customer_id=f"u{n}") for n in range(8)]
REUSED = "Nothing has changed since run"


def respond(body):
    return judge(body) if is_judge(body) else "Still considering"


@pytest.fixture
def server():
    with Loopback(respond) as server:
        Path("walkaway.toml").write_text(models_at(server, SETTINGS))
        write_logs("logs.jsonl", CHATS)
        yield server


def audit(*more):
    return command("audit", "logs.jsonl", "--json", *more)


def test_an_unchanged_audit_is_a_run_of_its_own_with_the_same_rows_and_figures(server):
    first, again = audit().json, audit()
    assert f"{REUSED} {first['run_id']}" in again.err
    result = again.json
    assert result["calls"] == {
        **first["calls"],
        "made": 0,
        "cached": first["calls"]["made"] + first["calls"]["cached"],
    }
    assert {key for key in first if first[key] != result[key]} <= {
        "run_id",
        "report",
        "calls",
        "usage",
        "provenance",
    }
    assert walkaway.pairs(result["run_id"]).equals(walkaway.pairs(first["run_id"]))
    assert "Still considering" in Path(result["report"]).read_text()
    assert REUSED not in audit("--retry-lost").err


@pytest.mark.slow
def test_any_change_has_it_worked_out_again(server):
    def score():
        write_table("labels.csv", [{"conversation_id": "c1", "customer_turn": 2, "stage": "engaging"}])
        assert command("perceiver", "score", "labels.csv").status == 0

    changes = {
        "settings": lambda: Path("walkaway.toml").write_text(
            models_at(server, f"{SETTINGS}[sample]\nseed = 1")
        ),
        "an outcome": lambda: write_logs(
            "logs.jsonl", [CHATS[0] | {"paid": False}, CHATS[1] | {"paid": True}, *CHATS[2:]]
        ),
        "labels": score,
        "an erasure": lambda: command("forget", "--customer", "u3"),
    }
    audit()
    for name, change in changes.items():
        change()
        assert REUSED not in audit().err, name
    assert REUSED in audit().err


def test_an_audit_with_a_failed_call_asks_for_it_again(server):
    server.respond = lambda body: error(400, "unexplained") if "<c2 " in str(body) else respond(body)
    assert audit().json["calls"]["failed"]
    server.respond = respond
    assert audit().json["calls"]["made"]


@pytest.mark.parametrize("name", ["audit", "ingest"])
def test_with_nothing_changed_no_library_for_checks_or_statistics_is_imported(server, name):
    script = f"""
import sys
from walkaway.commands import BY_KIND
from walkaway.core.job import prepare_job
from walkaway.core.progress import Progress
from walkaway.report.publishing import open_run, without_prefect

command = BY_KIND["{name}"]
work = command.function(prepare_job("logs.jsonl"))
with open_run(command, work, Progress()) as context:
    without_prefect(command, work, context)
print(sorted({{"great_expectations", "openai", "scipy.stats", "sklearn", "statsmodels"}} & set(sys.modules)))
"""
    assert command(name, "logs.jsonl").status == 0
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert ran.stdout.strip() == "[]", ran.stderr
