"""Publish the store's figures and labels as Parquet, which analysts read without touching the store."""

import re
import time
from datetime import timedelta
from pathlib import Path

import duckdb

from walkaway.core.job import Job
from walkaway.core.progress import Progress
from walkaway.store.database import Store
from walkaway.store.payments_clock import payments_complete_until
from walkaway.store.snapshot_parts import PARTS_FOLDER, write_parts
from walkaway.store.snapshot_views import SNAPSHOT_FOLDER, VIEWS_FILE, views_script
from walkaway.store.workspace import write_whole

_GRACE = timedelta(days=1)


def publish_snapshot(store: Store, job: Job, grace: timedelta = _GRACE) -> None:
    """Bring the snapshot up to the store. A replaced file is kept for `grace`, for readers of the old views.

    To erase conversations, delete them from the store and publish with no grace.
    """
    folder = job.workspace / SNAPSHOT_FOLDER
    views = folder / VIEWS_FILE
    script = views_script(
        write_parts(store, folder), payments_complete_until(store, job), job.settings.outcomes
    )
    present = _files_in(script, folder)
    earlier = _files_in(views.read_text(encoding="utf-8"), folder) if views.exists() else set()
    unlisted = set((folder / PARTS_FOLDER).glob("*/*")) - present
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
