"""Deleted rows stay readable in DuckDB's file, so after an erasure the store is copied to a fresh one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from walkaway.store.database import STORAGE_VERSION, Store, open_store

_NEEDS_SCRUB = "store_holds_erased_text"


def request_scrub(store: Store) -> None:
    store.set_fact(_NEEDS_SCRUB, "true")


@contextmanager
def open_scrubbed_store(path: Path) -> Iterator[Store]:
    """The copy is made on closing. If the command fails first, the next one makes it."""
    fresh = path.with_name(f"{path.name}.fresh")
    for leftover in path.parent.glob(f"{fresh.name}*"):
        leftover.unlink()
    shutil.rmtree(f"{path}.tmp", ignore_errors=True)  # what a killed run spilled
    with open_store(path) as store:
        yield store
        if store.fact(_NEEDS_SCRUB) is None:
            return
        name = store.value("select current_database()")
        location = str(fresh).replace("'", "''")
        store.execute(f"attach '{location}' as fresh (storage_version '{STORAGE_VERSION}')")
        store.execute(f'copy from database "{name}" to fresh')
        store.execute("delete from fresh.facts where name = ?", _NEEDS_SCRUB)
        store.execute("detach fresh")
        store.execute("checkpoint")  # so that no log of the old file is left to be replayed into the new
    fresh.chmod(0o600)
    with fresh.open("rb") as written:
        os.fsync(written.fileno())
    fresh.replace(path)
