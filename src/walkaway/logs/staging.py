"""Load one file into the raw tables, or say which line is at fault."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from walkaway.errors import InputError
from walkaway.logs.columns import AnySource, MappedTable, map_table, missing_column
from walkaway.logs.readers import NativeLines, Table, read_file
from walkaway.logs.vocabulary import role_lists, status_lists
from walkaway.settings.method import Outcomes
from walkaway.settings.sources import LogSource, PaymentSource, ProfileSource
from walkaway.store.database import Store

_WRONG_WIDTH = "not as many cells as the header"
_TIME_ADVICE = "Write times like 2026-03-01T09:00:00Z."
_ADVICE = {
    "unknown role": "Place it under roles.agent, roles.customer or roles.other in [[logs]].",
    "unknown status": "Place it under statuses.paid, statuses.refunded or statuses.unpaid in [[payments]].",
    "unreadable time": _TIME_ADVICE,
    "unreadable payment time": f"{_TIME_ADVICE} A date alone cannot place the cut. If no payment came before "
    "the end of its chat, set paid_after_chat = true in [outcomes].",
}


@dataclass(frozen=True)
class Loaded:
    """What the `sources` table records of a file, and one of its ids for error messages."""

    rows_read: int
    rows_skipped: int
    is_timed: bool
    has_zoned_times: bool
    has_bare_times: bool
    example_customer_id: str | None


def load_file(store: Store, source_id: int, path: Path, source: AnySource, outcomes: Outcomes) -> Loaded:
    content = read_file(path)
    parameters: dict[str, Any] = {"source_id": source_id, "reads_payment_times": not outcomes.paid_after_chat}
    store.execute("set timezone = ?", source.timezone or "UTC")
    if isinstance(source, LogSource):
        kind = "logs"
        parameters |= {**role_lists(source.roles), "language": source.language}
        read, skipped = _stage_logs(store, path, content, source, parameters, outcomes.max_bad_share)
    else:
        kind = "payments" if isinstance(source, PaymentSource) else "profiles"
        read, skipped = _stage_side_table(store, path, content, source, parameters)
    (found,) = store.records(f"ingest/store_{kind}", **parameters)
    store.execute("set timezone = 'UTC'")
    return Loaded(
        rows_read=read,
        rows_skipped=skipped + found["repeats"],
        is_timed=found["is_timed"],
        has_zoned_times=found["has_zoned_times"] or (found["has_bare_times"] and source.timezone is not None),
        has_bare_times=found["has_bare_times"] and source.timezone is None,
        example_customer_id=found["example_customer_id"],
    )


def _stage_logs(
    store: Store,
    path: Path,
    content: Table | NativeLines,
    source: LogSource,
    parameters: dict[str, Any],
    max_bad_share: float,
) -> tuple[int, int]:
    if isinstance(content, NativeLines):
        if source.model_fields_set & {"columns", "where", "fields", "attributes"}:
            raise InputError(
                f"{path}: columns, where, fields and attributes apply to tables, not to JSON Lines"
            )
        sizes: list[int] = []
        _feed(store, "ingest/unpack_native", ["text"], _counted(content.batches, sizes), parameters)
        store.run("ingest/stage_logs", **parameters)
        read, skipped = sum(sizes), 0
    else:
        table = map_table(content, source, path)
        for name in ("conversation_id", "role", "content"):
            _require(table, path, "logs", name)
        _feed(store, "ingest/unpack_table", table.names, table.batches(), parameters)
        store.run("ingest/stage_logs", **parameters)
        read, skipped = _finish_table(store, path, table)
    if not read:
        raise InputError(f"{path}: the file holds no messages")
    _stop_on_bad_rows(store, path, read - skipped, max_bad_share)
    return read, skipped


def _stage_side_table(
    store: Store,
    path: Path,
    content: Table | NativeLines,
    source: PaymentSource | ProfileSource,
    parameters: dict[str, Any],
) -> tuple[int, int]:
    kind = "payments" if isinstance(source, PaymentSource) else "profiles"
    if isinstance(content, NativeLines):
        raise InputError(f"{path}: {kind} must be a CSV or Parquet table")
    table = map_table(content, source, path)
    _require(table, path, kind, "conversation_id", "customer_id")
    if isinstance(source, PaymentSource):
        if parameters["reads_payment_times"]:
            way_out = (
                " If no payment came before the end of its chat, set paid_after_chat = true in [outcomes]"
            )
            _require(table, path, kind, "paid_at", way_out=way_out)
        parameters |= {"has_status": table.has("status"), "has_amount": table.has("amount")}
        parameters |= status_lists(source.statuses)
    _feed(store, f"ingest/stage_{kind}", table.names, table.batches(), parameters)
    read, skipped = _finish_table(store, path, table)
    # An unreadable payment would turn a buyer into a non-buyer, so none is set aside.
    _stop_on_bad_rows(store, path, read - skipped, max_share=None)
    return read, skipped


def _require(table: MappedTable, path: Path, kind: str, *names: str, way_out: str = "") -> None:
    if not any(table.has(name) for name in names):
        cause = f'no column for {" or ".join(names)}. Name it in [[{kind}]]: columns.{names[0]} = "..."'
        raise missing_column(table.table, path, f"{cause}.{way_out}" if way_out else cause)


def _counted(batches: Iterator[list[pa.Array]], sizes: list[int]) -> Iterator[list[pa.Array]]:
    for batch in batches:
        sizes.append(len(batch[0]))
        yield batch


def _feed(
    store: Store,
    sql: str,
    names: Sequence[str],
    batches: Iterator[list[pa.Array]],
    parameters: dict[str, Any],
) -> None:
    """Run a SQL file over the batches, which it knows as `input_rows`."""
    schema = pa.schema([("line", pa.int64()), *((name, pa.string()) for name in names)])
    faults: list[InputError] = []

    def record_batches() -> Iterator[pa.RecordBatch]:
        try:
            for batch in batches:
                yield pa.record_batch(batch, schema=schema)
        except InputError as fault:
            faults.append(fault)  # raised through DuckDB, it would abort the transaction

    with store.viewing("input_rows", pa.RecordBatchReader.from_batches(schema, record_batches())):
        store.run(sql, **parameters)
    if faults:
        raise faults[0]


def _finish_table(store: Store, path: Path, table: MappedTable) -> tuple[int, int]:
    """Add the rows of the wrong width to the bad ones. Returns the rows read and those filtered out."""
    if table.rows_read and table.rows_read == table.rows_filtered:
        raise InputError(f"{path}: no row passes the `where` filter in the settings")
    malformed = table.table.malformed
    place = table.standard["conversation_id"]
    rows: list[dict[str, Any]] = [{"line": line, "reason": _WRONG_WIDTH} for line, _ in malformed]
    if "role" in table.standard and place is not None:
        for row, (_, cells) in zip(rows, malformed, strict=True):
            # Only a first cell is sure to be in its column. With no id the row's conversation would look whole.
            row["conversation_id"] = cells[0].strip() if place == 0 else None
            if not row["conversation_id"]:
                raise InputError(
                    f"{path}, line {row['line']}: {_WRONG_WIDTH}; check its quotes and separators"
                )
    store.insert("bad_rows", rows)
    return table.rows_read + len(malformed), table.rows_filtered


def _stop_on_bad_rows(store: Store, path: Path, rows: int, max_share: float | None) -> None:
    count = store.value("select count(*) from bad_rows")
    if count <= (max_share or 0) * rows:
        return
    first = store.execute("select line, reason, value from bad_rows order by line limit 5").fetchall()
    lines = [f"{path}, line {line}: {reason}." for line, reason, _ in first]
    limit = "" if max_share is None else f", more than outcomes.max_bad_share ({max_share:.0%})"
    lines.append(f"{count:,} of {rows:,} rows cannot be read{limit}. Nothing was stored.")
    lines.extend({_ADVICE[reason]: None for _, reason, _ in first if reason in _ADVICE})
    values = [f"Line {line} has {value[:60]!r}." for line, _, value in first if value is not None]
    raise InputError("\n".join(lines), "\n".join(values))
