"""Put right what a dead run left behind. Call it with the workspace's lock held."""

import json
from contextlib import suppress
from pathlib import Path

from walkaway.store.database import Store
from walkaway.store.run_files import run_folder
from walkaway.store.run_records import end_run, publish_run


def recover(store: Store, workspace: Path) -> None:
    # With the lock held, any run that still says "running" is dead.
    for (run_id,) in store.execute("select run_id from runs where status = 'running'").fetchall():
        end_run(store, workspace, run_id, "crashed")
    # A run can also die, or fill the disk, between recording its end and publishing it.
    latest = "select run_id from runs order by started_at desc limit 1"
    for (run_id,) in store.execute(latest).fetchall():
        with suppress(FileNotFoundError):
            if json.loads((run_folder(workspace, run_id) / "run.json").read_bytes())["status"] == "running":
                publish_run(store, workspace, run_id)
