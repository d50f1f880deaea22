"""A workspace as text, and back. Only DuckDB reads and writes it, so no code under test has a part in it."""

import json
import re
from collections import Counter
from pathlib import Path

import duckdb
import pyarrow as pa

RECORD = "record.json"
FOLDER = "<folder>"  # stands for the folder that the commands ran in
STORE = Path(".walkaway/walkaway.duckdb")
SNAPSHOT = Path(".walkaway/snapshot")
MAPPINGS = "select kind, mapping_hash, rows_read, rows_skipped from sources order by all"
CALLS = "select call_key from calls order by all"
_RUN_OBJECTS = ("provenance", "result")


def write_record(fixtures, record):
    """One entry to a line. A value that recurs is stored once, under "shared", and "@7" stands for the eighth."""
    record = json.loads(json.dumps(record).replace(str(Path.cwd()), FOLDER))
    counts, numbers, shared = Counter(), {}, []

    def count(value):
        text = json.dumps(value)
        counts[text] += 1
        if counts[text] == 1:
            _map(count, value)

    def pack(value):
        text = json.dumps(value)
        if counts[text] == 1 or len(text) < 9:
            return _map(pack, value)
        if text not in numbers:
            shared.append(_map(pack, value))
            numbers[text] = len(shared) - 1
        return f"@{numbers[text]}"

    count(record)
    entries = _map(pack, record) | {"shared": shared}
    lines = (
        f"{json.dumps(key)}:{json.dumps(value, separators=(',', ':'))}" for key, value in entries.items()
    )
    (fixtures / RECORD).write_text("{\n" + ",\n".join(lines) + "\n}\n")
    assert read_record(fixtures, FOLDER) == record


def read_record(fixtures, folder):
    """With its paths in `folder`."""
    entries = json.loads((fixtures / RECORD).read_text().replace(FOLDER, str(folder)))
    shared = entries.pop("shared")

    def unpack(value):
        is_shared = isinstance(value, str) and re.fullmatch(r"@\d+", value)
        return _map(unpack, shared[int(value[1:])] if is_shared else value)

    return unpack(entries)


def _map(function, value):
    if isinstance(value, dict):
        return {key: function(part) for key, part in value.items()}
    return list(map(function, value)) if isinstance(value, list) else value


def query(sql, *values, store=STORE):
    with duckdb.connect(store, read_only=True) as database:
        return database.execute(sql, values).fetchall()


def dump_workspace():
    """The store's tables and the snapshot's Parquet files go by column, with every cell as text."""
    with duckdb.connect(STORE, read_only=True) as database:
        schema = dict(database.execute("select table_name, sql from duckdb_tables() order by 1").fetchall())
        sources = {name: name for name in schema}
        sources |= {str(path): f"'{path}'" for path in sorted(SNAPSHOT.rglob("*.parquet"))}
        tables, types = {}, {}
        for name, source in sources.items():
            table = database.execute(f"select columns(*)::varchar from {source}").to_arrow_table()
            tables[name] = table.to_pydict()
            if name not in schema:
                columns = database.execute(f"describe from {source}").fetchall()
                types[Path(name).parent.name] = ", ".join(
                    f'"{column}" {kind}' for column, kind, *_ in columns
                )
    # As objects, so that they can share their parts with what the commands printed.
    for column in _RUN_OBJECTS:
        tables["runs"][column] = [cell and json.loads(cell) for cell in tables["runs"][column]]
    tables = _map(lambda table: _map(_encode, table), tables)
    texts = (Path(".walkaway/customer.secret"), Path(".walkaway/.gitignore"), SNAPSHOT / "views.sql")
    files = {
        str(path): path.read_bytes().decode() for path in (*texts, Path("sheet.csv"), Path("labelled.csv"))
    }
    return {"schema": schema, "parquet columns": types, "tables": tables, "files": files}


def restore_workspace(record):
    """Into the current folder."""
    for name, text in record["files"].items():
        _write(Path(name), text)
    with duckdb.connect(STORE, config={"storage_compatibility_version": "v1.5.0"}) as database:
        database.execute(f"begin; {' '.join(record['schema'].values())}")
        for name, table in record["tables"].items():
            table = _map(decode, table)
            if name == "runs":
                table = table | {
                    column: [c and json.dumps(c) for c in table[column]] for column in _RUN_OBJECTS
                }
            database.register("dumped", pa.table(_map(lambda cells: pa.array(cells, pa.string()), table)))
            if name in record["schema"]:
                database.execute(f"insert into {name} by name from dumped")
            else:
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                database.execute(
                    f"create temp table part ({record['parquet columns'][Path(name).parent.name]});"
                    f"insert into part by name from dumped; copy part to '{name}'; drop table part"
                )
        database.execute("commit")
    for run in stored_runs():
        _write(
            Path(".walkaway/runs", run["run_id"], "run.json"), json.dumps(run, indent=1, ensure_ascii=False)
        )


def stored_runs():
    """Oldest first, each as the release writes it to its run.json."""
    rows = query("select run_id, kind, status, started_at, finished_at, result from runs order by started_at")
    return [
        {
            "run_id": run_id,
            "kind": kind,
            "status": status,
            "started_at": f"{started_at.isoformat()}Z",
            "finished_at": f"{finished_at.isoformat()}Z",
            "result": json.loads(result or "null"),
        }
        for run_id, kind, status, started_at, finished_at, result in rows
    ]


def summarise(connection, view, columns=None):
    """A table's types, its size and a hash of its rows."""
    types = {name: kind for name, kind, *_ in connection.execute(f"describe {view}").fetchall()}
    listed = ", ".join(f'"{name}"' for name in columns or types)
    rows = f"select row({listed})::varchar as line from {view}"
    count, digest = connection.execute(
        f"select count(*), md5(string_agg(line order by line)) from ({rows})"
    ).fetchone()
    return {"types": types, "rows": count, "hash": digest}


def _encode(cells):
    """A column as its distinct values, and each row's number among them."""
    values = [cell for place, cell in enumerate(cells) if cells.index(cell) == place]
    return {"values": values, "rows": " ".join(str(values.index(cell)) for cell in cells)}


def decode(column):
    return [column["values"][int(number)] for number in column["rows"].split()]


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
