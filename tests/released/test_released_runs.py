"""Today's runs go on from the release's: nothing is paid for twice, and figures and series stay."""

import pytest

import walkaway
from tests.builders import command
from tests.released import scenario
from tests.released.matching import READ_AGAIN, assert_kept, assert_run_again
from tests.released.scenario import COMMANDS

pytestmark = pytest.mark.usefixtures("prefect_url")

# Guesses, and the one request that a dry run shows of each kind.
ESTIMATES = (
    "estimated_prompt_tokens",
    "estimated_completion_tokens",
    "estimated_cost",
    "estimated_cost_at_max_tokens",
    "request",
)


@pytest.mark.parametrize("kind", ["audit", "swap", "converse", "scores"])
def test_the_same_run_makes_no_call_and_gives_the_same_json(kind, record, server):
    ran = command(*COMMANDS[kind], "--json")
    assert not server.requests
    assert ran.status == 0, ran.err
    released, today = record[f"{kind} again"], ran.json
    if kind == "converse":  # it is now ranked by the chance of payment, and no longer by deciding
        assert today["ranking"].keys() == released["ranking"].keys()
        today["ranking"] = released["ranking"]
    (assert_run_again if kind in ("audit", "swap") else assert_kept)(released, today, READ_AGAIN)


def test_the_same_fit_makes_no_call_and_writes_a_file_that_draws_the_same_turns(record, server):
    ran = command(*COMMANDS["fit"], "--json")
    assert not server.requests
    assert_run_again(record["fit again"], ran.json)
    assert scenario.draw_turns("gated.simulator.json", server) == record["draws"]["fit again"]


def test_the_same_check_makes_no_call_and_gives_the_same_json(record, server):
    ran = command(*COMMANDS["check"], "--json", "--gate")
    assert not server.requests
    assert_kept(record["check"], ran.json)
    assert ran.status == 3


@pytest.mark.parametrize("name", scenario.DRY_RUNS)
def test_a_dry_run_counts_the_same_calls(name, record, server):
    planned = command(*scenario.DRY_RUNS[name], "--dry-run", "--json").json
    assert not server.requests
    assert_kept(record["dry runs"][name], planned, unpinned=ESTIMATES + READ_AGAIN)


def test_the_next_night_continues_each_series_and_pays_only_for_what_is_new(runs, record, server):
    series = {
        night["simulator"]: night["series_id"] for night in runs["nightly"]["result"]["nightly"]["history"]
    }
    assert list(series) == ["persona", "gated", "tuned", "odd"]

    scenario.rotate_logs()
    result = command("nightly", *scenario.NIGHTLY, "--as-of", scenario.NEXT_NIGHT, "--json").json

    history = [(night["simulator"], night["series_id"]) for night in result["nightly"]["history"]]
    assert sorted(history) == sorted([*series.items()] * 2)
    assert not [note for note in result["notes"] + result["nightly"]["notes"] if "series" in note]
    assert sorted(map(scenario.fingerprint, server.requests)) == record["next night's requests"]
    assert_run_again(record["next night"], result)
    with walkaway.open_snapshot() as snapshot:
        assert sorted(snapshot.execute("select simulator, series_id from nights").fetchall()) == sorted(
            history
        )
