"""Runs as published in the workspace's `runs` folder, which can be read while the store is locked."""

import json
from pathlib import Path
from typing import Any

from walkaway.errors import InputError


def run_folder(workspace: Path, run_id: str) -> Path:
    return workspace / "runs" / run_id


def published_runs(workspace: Path) -> list[dict[str, Any]]:
    """Oldest first."""
    runs = [json.loads(path.read_text(encoding="utf-8")) for path in workspace.glob("runs/*/run.json")]
    return sorted(runs, key=lambda run: run["started_at"])


def find_result(workspace: Path, run_id: str | None) -> dict[str, Any]:
    """The result of the run whose id starts with `run_id`, or of the latest run that has one."""
    runs = published_runs(workspace)
    named = [run for run in runs if run["run_id"].startswith(run_id)] if run_id else runs
    finished = [run for run in named if run["result"]]
    if not named:
        raise InputError(
            f"{workspace} holds no run{f' {run_id}' if run_id else ''}. `walkaway runs` lists them."
        )
    if run_id and len(named) > 1:
        raise InputError(f"{len(named)} runs start with {run_id}. `walkaway runs` lists them.")
    if not finished:
        raise InputError(f"Run {named[-1]['run_id']} has no result: its status is {named[-1]['status']}.")
    result: dict[str, Any] = finished[-1]["result"]
    return result
