"""Make a release's files in fixtures/ with that release. Never make them with later code.

    git worktree add ../release COMMIT
    cp -r tests/released ../release/tests/
    cd ../release && python -m venv .venv && .venv/bin/pip install --constraint constraints.txt '.[dev]'
    .venv/bin/python -m tests.released.make_fixtures COMMIT

Then copy tests/released/fixtures/COMMIT back.
"""

import csv
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import duckdb

import walkaway
from tests.builders import command
from tests.released import dump, scenario
from tests.released.releases import RELEASES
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


def build_workspace(release):
    """Runs every kind of command. Returns what those that store no run printed, and what readers see."""
    printed = {"ingest": run(*COMMANDS["ingest"])}
    printed["forget"] = run("forget", "--customer", scenario.ERASED_CUSTOMER)
    results = [run("nightly", *scenario.NIGHTLY, "--as-of", night) for night in release.nights]
    printed["export"] = run("perceiver", "export")
    fill_in_sheet()
    run(*COMMANDS["score"])
    results += [run(*release.commands[name]) for name in release.built_with]
    results = {result.get("run_id"): result for result in results}

    # The tests take a run's result from the store, and rebuild its run.json from there.
    for stored in dump.stored_runs():
        assert stored == json.loads(Path(".walkaway/runs", stored["run_id"], "run.json").read_text())
        assert stored["result"].items() <= results[stored["run_id"]].items()
    printed["runs"] = run("runs")
    printed["pairs"] = {}
    for stored in dump.stored_runs():
        if stored["kind"] in ("nightly", "fit", "audit", "swap"):
            with duckdb.connect() as connection:
                connection.register("pairs", walkaway.pairs(stored["run_id"]))
                printed["pairs"][stored["kind"]] = dump.summarise(connection, "pairs")
    with walkaway.open_snapshot() as snapshot:
        views = [name for (name,) in snapshot.execute("show tables").fetchall()]
        printed["snapshot"] = {view: dump.summarise(snapshot, view) for view in views}
    return printed


def carry_on(release, server, original):
    """What the release does next with that workspace, for later code to match."""

    def run_afresh(*arguments):
        scenario.reset(Path.cwd(), original)
        server.requests.clear()
        result = run(*arguments)
        assert not server.requests, arguments
        return result

    audits = [stored["run_id"] for stored in dump.stored_runs() if stored["kind"] == "audit"]
    printed = {"measure": scenario.measured(walkaway.pairs(audits[-1]))}
    printed |= {name: run_afresh(*COMMANDS[name]) for name in ("score", "check")}
    if release is RELEASES[0]:  # the interfaces are pinned once
        printed |= {name: run_afresh(*COMMANDS[name]) for name in ("init", "every_key")}
        printed["mappings"] = dump.query(dump.MAPPINGS, store="other/walkaway.duckdb")
    printed["dry runs"] = {
        name: run_afresh(*arguments, "--dry-run") for name, arguments in release.dry_runs.items()
    }
    for name in release.repeated:
        printed[f"{name} again"] = run_afresh(*release.commands[name])
        if name == "fit":
            printed["draws"] = {"fit again": release.draw_turns("gated.simulator.json", server)}
    for name, config in release.simulator_files.items():
        run_afresh("simulator", "fit", "--simulator", name, "--config", config, *scenario.AS_OF)
        shutil.copy(f"{name}.simulator.json", release.fixtures)
        printed["draws"][name] = release.draw_turns(f"{name}.simulator.json", server, config)

    scenario.reset(Path.cwd(), original)
    scenario.rotate_logs()
    server.requests.clear()
    printed["next night"] = run("nightly", *scenario.NIGHTLY, "--as-of", scenario.NEXT_NIGHT)
    printed["next night's requests"] = sorted(map(scenario.fingerprint, server.requests))
    return printed


def main(commit):
    (release,) = (release for release in RELEASES if release.commit == commit)
    release.fixtures.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PREFECT_HOME"] = f"{folder}/prefect"
        shop = Path(folder).resolve() / "shop"
        shop.mkdir()
        from prefect.settings import get_current_settings
        from prefect.testing.utilities import prefect_test_harness

        with prefect_test_harness(server_startup_timeout=300), scenario.shop(shop) as server:
            os.environ["PREFECT_API_URL"] = get_current_settings().api.url
            release.write_inputs()
            printed = build_workspace(release)
            workspace = dump.dump_workspace()
            original = shutil.copytree(shop, shop.with_name("original"))
            dump.write_record(release.fixtures, workspace | printed | carry_on(release, server, original))


if __name__ == "__main__":
    main(*sys.argv[1:])
