"""Make the files in fixtures/ with the release, commit dfd7c80. Never make them with later code.

    git worktree add ../release dfd7c80
    cp -r tests/released ../release/tests/
    cd ../release && python -m venv .venv && .venv/bin/pip install --constraint constraints.txt '.[dev]'
    .venv/bin/python -m tests.released.make_fixtures

Then copy tests/released/fixtures back.
"""

import csv
import json
import os
import shutil
import tempfile
from pathlib import Path

import duckdb

import walkaway
from tests.builders import command
from tests.released import dump, scenario
from tests.released.scenario import COMMANDS


def run(*arguments):
    ran = command(*arguments, "--json")
    assert ran.status == 0, ran.err
    return ran.json


def fill_in_sheet():
    with Path("sheet.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = [(row["row_id"], row["turn_to_label"]) for row in csv.DictReader(stream)]
    stages = [next(stage for stage in scenario.STAGES if stage in turn) for _, turn in rows]
    second_opinions = ["exploring"] * 3 + stages[3:]
    labels = zip([row_id for row_id, _ in rows], stages, second_opinions, strict=True)
    scenario.write_csv("labelled.csv", ("row_id", "stage_a", "stage_b"), *labels)


def build_workspace():
    """Runs every kind of command. Returns what those that store no run printed, and what readers see."""
    printed = {"ingest": run(*COMMANDS["ingest"])}
    printed["forget"] = run("forget", "--customer", scenario.ERASED_CUSTOMER)
    run(*COMMANDS["nightly"])
    printed["export"] = run("perceiver", "export")
    fill_in_sheet()
    run(*COMMANDS["score"])
    results = {kind: run(*COMMANDS[kind]) for kind in ("scores", "fit", "converse", "audit", "swap")}
    run(*COMMANDS["check"])

    # The tests take a run's result from the store, and rebuild its run.json from there.
    for stored in dump.stored_runs():
        assert stored == json.loads(Path(".walkaway/runs", stored["run_id"], "run.json").read_text())
        assert stored["result"].items() <= results.get(stored["kind"], stored["result"]).items()
    printed["runs"] = run("runs")
    printed["pairs"] = {}
    for stored in dump.stored_runs():
        if "simulators" in stored["result"] and stored["kind"] not in ("converse", "scores"):
            with duckdb.connect() as connection:
                connection.register("pairs", walkaway.pairs(stored["run_id"]))
                printed["pairs"][stored["kind"]] = dump.summarise(connection, "pairs")
    with walkaway.open_snapshot() as snapshot:
        views = [name for (name,) in snapshot.execute("show tables").fetchall()]
        printed["snapshot"] = {view: dump.summarise(snapshot, view) for view in views}
    return printed


def carry_on(server, original):
    """What the release does next with that workspace, for later code to match."""

    def run_afresh(*arguments):
        scenario.reset(Path.cwd(), original)
        server.requests.clear()
        result = run(*arguments)
        assert not server.requests, arguments
        return result

    printed = {"measure": scenario.measured(walkaway.pairs(dump.stored_runs()[-2]["run_id"]))}
    printed |= {name: run_afresh(*COMMANDS[name]) for name in ("score", "check", "init", "every_key")}
    printed["mappings"] = dump.query(dump.MAPPINGS, store="other/walkaway.duckdb")
    printed["dry runs"] = {
        name: run_afresh(*arguments, "--dry-run") for name, arguments in scenario.DRY_RUNS.items()
    }
    for kind in ("scores", "converse", "audit", "swap", "fit"):
        printed[f"{kind} again"] = run_afresh(*COMMANDS[kind])
    printed["draws"] = {"fit again": scenario.draw_turns("gated.simulator.json", server)}
    for name in scenario.FITTED:
        run_afresh("simulator", "fit", "--simulator", name, *scenario.AS_OF)
        shutil.copy(f"{name}.simulator.json", dump.FIXTURES)
        printed["draws"][name] = scenario.draw_turns(f"{name}.simulator.json", server)

    scenario.reset(Path.cwd(), original)
    scenario.rotate_logs()
    server.requests.clear()
    printed["next night"] = run("nightly", *scenario.NIGHTLY, "--as-of", scenario.NEXT_NIGHT)
    printed["next night's requests"] = sorted(map(scenario.fingerprint, server.requests))
    return printed


def main():
    dump.FIXTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PREFECT_HOME"] = f"{folder}/prefect"
        shop = Path(folder).resolve() / "shop"
        shop.mkdir()
        from prefect.settings import get_current_settings
        from prefect.testing.utilities import prefect_test_harness

        with prefect_test_harness(server_startup_timeout=300), scenario.shop(shop) as server:
            os.environ["PREFECT_API_URL"] = get_current_settings().api.url
            scenario.write_inputs()
            printed = build_workspace()
            workspace = dump.dump_workspace()
            original = shutil.copytree(shop, shop.with_name("original"))
            dump.write_record(workspace | printed | carry_on(server, original))


if __name__ == "__main__":
    main()
