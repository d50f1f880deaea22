"""The snapshot's Parquet files. A file's name hashes what it holds, so it is written once and never changed."""

from importlib.resources import files
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from walkaway.core.digest import digest
from walkaway.store.database import Store

PARTS_FOLDER = "parts"
_TABLES = ("conversations", "runs", "results", "criteria", "swaps", "pairs", "nights", "alerts", "usage")
_EMPTY = "empty"  # a table with no part still needs a file that gives its columns
_PARTS_AT_ONCE = 64  # bounds the memory of a first snapshot


def write_parts(store: Store, folder: Path) -> dict[str, list[str]]:
    """Write the parts that are missing. Returns each table's present files, relative to `folder`."""
    store.run("snapshot/macros")
    stamps: dict[str, dict[str, int | None]] = {table: {} for table in _TABLES}
    for table, part, stamp in store.run("snapshot/stamps").fetchall():
        stamps[table][part] = stamp
    present = {}
    for table, parts in stamps.items():
        query = (files("walkaway.sql") / "snapshot" / f"{table}.sql").read_text(encoding="utf-8")
        # The query is in the hash, so a release that changes a table's columns writes it anew.
        names = {
            part: f"{PARTS_FOLDER}/{table}/{part}.{digest(query, stamp)[:16]}.parquet"
            for part, stamp in (parts or {_EMPTY: None}).items()
        }
        missing = sorted(part for part, name in names.items() if not (folder / name).exists())
        for start in range(0, len(missing), _PARTS_AT_ONCE):
            chosen = missing[start : start + _PARTS_AT_ONCE]
            parameters = {"parts": chosen} if "$parts" in query else None
            rows = store.connection.sql(query, params=parameters).to_arrow_table()
            for part in chosen:
                _write_whole(folder / names[part], rows.filter(pc.field("part") == part).drop_columns("part"))
        present[table] = sorted(names.values())
    return present


def _write_whole(path: Path, rows: pa.Table) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(".draft")
    try:
        draft.touch(mode=0o600)
        pq.write_table(rows, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
