"""Publish the store's figures and labels as Parquet, which analysts read without touching the store."""

import re
import time
from datetime import timedelta
from pathlib import Path

import duckdb
import pyarrow.compute as pc
import pyarrow.parquet as pq

from walkaway.core.digest import digest
from walkaway.core.job import Job
from walkaway.core.progress import Progress
from walkaway.store.database import Store, read_sql
from walkaway.store.payments_clock import payments_complete_until
from walkaway.store.snapshot_views import SNAPSHOT_FOLDER, VIEWS_FILE, views_script
from walkaway.store.workspace import replacing, write_whole

_GRACE = timedelta(days=1)
_PARTS_FOLDER = "parts"
_TABLES = ("conversations", "runs", "results", "criteria", "swaps", "pairs", "nights", "alerts", "usage")
_EMPTY = "empty"  # a table with no part still needs a file that gives its columns
_PARTS_AT_ONCE = 64  # bounds the memory of a first snapshot


def publish_snapshot(store: Store, job: Job, grace: timedelta = _GRACE) -> None:
    """Bring the snapshot up to the store. A replaced file is kept for `grace`, for readers of the old views.

    To erase conversations, delete them from the store and publish with no grace.
    """
    folder = job.workspace / SNAPSHOT_FOLDER
    views = folder / VIEWS_FILE
    script = views_script(
        _write_parts(store, folder), payments_complete_until(store, job), job.settings.outcomes
    )
    present = _files_in(script, folder)
    earlier = _files_in(views.read_text(encoding="utf-8"), folder) if views.exists() else set()
    unlisted = set((folder / _PARTS_FOLDER).glob("*/*")) - present
    for path in unlisted & earlier:
        path.touch()  # its grace starts now
    write_whole(views, script)
    for path in unlisted:
        if not grace or time.time() - path.stat().st_mtime > grace.total_seconds():
            path.unlink()


def refresh_snapshot(store: Store, job: Job, progress: Progress) -> None:
    """For the end of a run, whose result is already safe and must not be undone by this."""
    try:
        publish_snapshot(store, job)
    except (OSError, duckdb.Error) as error:
        cause = error.strerror if isinstance(error, OSError) else None
        progress.say(
            f"The snapshot could not be updated ({cause or type(error).__name__}). "
            "The earlier one stands, and the next run catches up."
        )


def _files_in(script: str, folder: Path) -> set[Path]:
    return {folder / name for name in re.findall(r"snapshot_file\('(.+)'\)", script)}


def _write_parts(store: Store, folder: Path) -> dict[str, list[str]]:
    """Write the parts that are missing. Returns each table's present files, relative to `folder`."""
    store.run("snapshot/macros")
    stamps: dict[str, dict[str, int | None]] = {table: {} for table in _TABLES}
    for table, part, stamp in store.run("snapshot/stamps").fetchall():
        stamps[table][part] = stamp
    present = {}
    for table, parts in stamps.items():
        query = read_sql(f"snapshot/{table}")
        # A file's name hashes what it holds, so it is written once and never changed.
        # The query is in the hash, so a release that changes a table's columns writes it anew.
        names = {
            part: f"{_PARTS_FOLDER}/{table}/{part}.{digest(query, stamp)[:16]}.parquet"
            for part, stamp in (parts or {_EMPTY: None}).items()
        }
        missing = sorted(part for part, name in names.items() if not (folder / name).exists())
        for start in range(0, len(missing), _PARTS_AT_ONCE):
            chosen = missing[start : start + _PARTS_AT_ONCE]
            parameters = {"parts": chosen} if "$parts" in query else None
            rows = store.connection.sql(query, params=parameters).to_arrow_table()
            for part in chosen:
                with replacing(folder / names[part]) as draft:
                    pq.write_table(rows.filter(pc.field("part") == part).drop_columns("part"), draft)
        present[table] = sorted(names.values())
    return present
