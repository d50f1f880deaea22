"""`views.sql` names the files of one state of the snapshot. Replacing it is what publishes the next."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path

import duckdb

from walkaway.core.errors import InputError
from walkaway.core.settings.method import Outcomes

SNAPSHOT_FOLDER = "snapshot"
VIEWS_FILE = "views.sql"

_HEADER = """\
-- Run this in DuckDB from this folder, or first: set variable snapshot = 'path/to/this/folder';
create or replace temp macro snapshot_file(name) as coalesce(getvariable('snapshot'), '.') || '/' || name;
"""

# As in sql/truncate/statuses.sql, less the nightly window.
_STATUS = """,
    case
        when exclusion is not null then exclusion
        when coalesce(last_kept_at, started_at) > timestamp '{settled_until}' then 'pending'
        when customer_turns < {min_customer_turns} then 'too_short'
        else 'eligible'
    end as status"""


def views_script(tables: Mapping[str, Sequence[str]], clock: datetime, outcomes: Outcomes) -> str:
    status = _STATUS.format(
        settled_until=clock - timedelta(days=outcomes.window_days),
        min_customer_turns=outcomes.min_customer_turns,
    )
    views = []
    for table, names in tables.items():
        columns = f"* exclude (exclusion){status}" if table == "conversations" else "*"
        paths = ",\n".join(f"    snapshot_file('{name}')" for name in names)
        source = f"read_parquet([\n{paths}\n], hive_partitioning = false)"
        views.append(f"create or replace temp view {table} as\nselect {columns}\nfrom {source};\n")
    return "\n".join([_HEADER, *views])


def open_views(workspace: Path) -> duckdb.DuckDBPyConnection:
    folder = workspace / SNAPSHOT_FOLDER
    try:
        script = (folder / VIEWS_FILE).read_text(encoding="utf-8")
    except FileNotFoundError:
        raise InputError(
            f"{workspace} holds no snapshot yet. An ingest, audit or night writes one."
        ) from None
    connection = duckdb.connect()
    connection.execute("set variable snapshot = ?", [str(folder)])
    connection.execute(script)
    return connection
