"""Dry runs and caps, through the command line."""

import re
from pathlib import Path

import pytest

from tests.builders import at, command, loaded
from tests.flows.varied import answer, write_audit, write_settings
from tests.loopback import Loopback
from walkaway.ingestion.counts import account

CHECKED = "look_ahead = true\n[second_perceiver]\nmodel = 'judge'\nmax_tokens = 99\n"


@pytest.fixture
def server():
    with Loopback(answer) as opened:
        yield opened


@pytest.mark.parametrize("name", ["audit", "nightly"])
def test_a_dry_run_needs_no_key_and_no_server_and_records_nothing(server, name, monkeypatch):
    monkeypatch.delenv("PREFECT_API_URL", raising=False)
    write_audit(server, "[nightly]\nmin_conversations = 2\n[budget]\nmax_calls = 5")
    ran = command(name, "--dry-run", "--as-of", at(days=10))
    assert (ran.status, server.requests) == (0, []), ran.err
    for said in (
        "Estimated cost",
        "Expected 95% intervals",
        "[system]",
        "TEST_KEY",
        "stop at [budget] max_calls",
    ):
        assert said in ran.out
    assert not Path(".walkaway").exists()
    assert command("runs", "--json").json["runs"] == []


@pytest.mark.parametrize("name", ["audit", "nightly"])
def test_a_dry_run_changes_nothing_even_where_the_run_would_erase(server, name):
    write_audit(server, "[nightly]\nmin_conversations = 2")
    with loaded(workspace=".walkaway") as context:
        stored = account(context.store, context.job).conversations.read
    write_settings(server, "[nightly]\nmin_conversations = 2\n[privacy]\nretention_days = 40")

    def files():
        return {path: path.read_bytes() for path in Path(".walkaway").rglob("*") if path.is_file()}

    before = files()
    assert command(name, "--dry-run", "--json", "--as-of", at(days=10)).json["calls"]["needed"] > 0
    late = command(name, "--dry-run", "--json", "--as-of", at(days=100)).json
    assert late["conversations"]["read"] == 0
    assert f"would erase {stored} conversations" in " ".join(late["notes"])
    assert files() == before


def test_the_copy_that_a_killed_dry_run_left_goes_with_the_next_command(server):
    write_audit(server)
    Path(".walkaway/dry-run").mkdir(parents=True)
    Path(".walkaway/dry-run/walkaway.duckdb").write_text("a customer's words")
    with loaded(workspace=".walkaway"):
        assert not Path(".walkaway/dry-run").exists()


@pytest.mark.slow
def test_a_dry_run_foretells_a_run_that_stops_at_its_cap_and_resumes(server, monkeypatch):
    monkeypatch.setenv("TEST_KEY", "made-up")
    write_audit(server, f"{CHECKED}[budget]\nmax_calls = 50")
    plan = command("audit", "--dry-run", "--json").json
    kinds = {kind["kind"]: kind for kind in plan["kinds"]}
    assert list(kinds) == ["simulate persona", "label", "label again", "look ahead", "tactic"]

    stopped = command("audit", "--json")
    assert (stopped.status, stopped.out, len(server.requests)) == (1, "", 50)
    assert "run the same command again" in stopped.err
    assert not list(Path(".walkaway").glob("runs/*/report.html"))
    assert command("audit", "--dry-run", "--json").json["calls"]["needed"] == plan["calls"]["needed"] - 50

    write_settings(server, CHECKED)
    resumed = command("audit", "--json")
    calls = resumed.json["calls"]
    assert len(server.requests) == 50 + calls["made"] == plan["calls"]["needed"]
    assert all(kind["request"] in server.requests for kind in (kinds["simulate persona"], kinds["tactic"]))
    billed = sum(
        10 * (use := answer(body)["usage"])["prompt_tokens"] + 30 * use["completion_tokens"]
        for body in server.requests
    )
    assert calls["cost"] < billed / 1e6 == pytest.approx(plan["estimated_cost"], rel=0.25)
    assert f"Cost: {calls['cost']:.4f}; the cache saved" in resumed.err
    assert re.search(r"from the cache.*\d saved", Path(resumed.json["report"]).read_text(), re.DOTALL)
    assert command("audit", "--dry-run", "--json").json["calls"]["needed"] == 0

    server.requests.clear()
    needed = command("swap", "--model", "other", "--dry-run", "--json").json["calls"]["needed"]
    assert server.requests == []
    assert command("swap", "--model", "other", "--json").json["calls"]["made"] == needed
