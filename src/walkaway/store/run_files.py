"""Runs as published in the workspace's `runs` folder, which can be read while the store is locked."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from walkaway.core.errors import InputError

REPORT_FILE = "report.html"
EXAMPLES_FILE = "examples.json"


def run_folder(workspace: Path, run_id: str) -> Path:
    return workspace / "runs" / run_id


def report_path(workspace: Path, run_id: str) -> str:
    return str(run_folder(workspace, run_id) / REPORT_FILE)


def published_runs(workspace: Path) -> list[dict[str, Any]]:
    """Oldest first."""
    runs = [json.loads(path.read_text(encoding="utf-8")) for path in workspace.glob("runs/*/run.json")]
    return sorted(runs, key=lambda run: run["started_at"])


def published_audits(workspace: Path) -> list[dict[str, Any]]:
    """The runs that put probes to simulators, and those that ended before they could say."""
    return [run for run in published_runs(workspace) if not run["result"] or is_audit(run["result"])]


def is_audit(result: Mapping[str, Any]) -> bool:
    return "sample" in result


def find_result(workspace: Path, run_id: str | None) -> dict[str, Any]:
    """The result of the audit whose id starts with `run_id`, or of the latest one that has a result."""
    run = find_run(workspace, run_id, None if run_id else published_audits(workspace))
    if not is_audit(run["result"]):
        raise InputError(f"Run {run['run_id']} has no probes: its kind is {run['kind']}.")
    result: dict[str, Any] = run["result"]
    return result


def find_run(
    workspace: Path, run_id: str | None, among: list[dict[str, Any]] | None = None
) -> dict[str, Any]:
    runs = published_runs(workspace) if among is None else among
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
    return finished[-1]
