"""Load one file into the raw tables, or say which line is at fault."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from walkaway.core.errors import InputError
from walkaway.core.settings.method import Outcomes
from walkaway.core.settings.sources import AnySource, LogSource, PaymentSource, Roles
from walkaway.ingestion.bad_rows import add_malformed_rows, stop_on_bad_rows
from walkaway.ingestion.columns import MappedTable, header_fault, map_table
from walkaway.ingestion.document import Document
from walkaway.ingestion.id_map import read_id_map
from walkaway.ingestion.limits import MESSAGE_CHARACTERS
from walkaway.ingestion.reader import read_document
from walkaway.ingestion.rows import Batches, NativeLines
from walkaway.ingestion.times import AmbiguousDate, respell
from walkaway.ingestion.vocabulary import role_lists, status_lists
from walkaway.store.database import Store


def load_file(
    store: Store, source_id: int, document: Document, source: AnySource, outcomes: Outcomes
) -> dict[str, Any]:
    """Returns what the `sources` table records of the file, and one of its ids for error messages."""
    content = read_document(document, source)
    parameters: dict[str, Any] = {"source_id": source_id, "reads_payment_times": not outcomes.paid_after_chat}
    store.execute("set timezone = ?", source.timezone or "UTC")
    store.run("ingest/prepare")

    table = None
    if isinstance(source, LogSource):
        roles = Roles() if content.is_converted else source.roles
        parameters |= {**role_lists(roles), "language": source.language, "longest": MESSAGE_CHARACTERS}
    if isinstance(content, NativeLines):
        read = _feed(store, "ingest/unpack_native", ["text"], content.batches, parameters)
    else:
        table = map_table(content, source, document)
        parameters |= _table_parameters(store, document, table, source, outcomes)
        kept = _feed(store, f"ingest/unpack_{source.kind}", table.names, table.batches(), parameters)
        read = kept + table.rows_filtered + len(content.malformed)
    filtered = table.rows_filtered if table else 0
    if read and read == filtered:
        raise InputError(f"{document}: no row passes the `where` filter in the settings")

    store.run(f"ingest/stage_{source.kind}", **parameters)
    if _respell_times(store, document, source):
        store.run(f"ingest/stage_{source.kind}", **parameters)
    if table:
        add_malformed_rows(store, document, table)
    # An unreadable payment would turn a buyer into a non-buyer, so only log rows are set aside.
    stop_on_bad_rows(
        store, document, read - filtered, outcomes.max_bad_share if source.kind == "logs" else None
    )

    (stored,) = store.records(f"ingest/store_{source.kind}", **parameters)
    store.execute("set timezone = 'UTC'")
    if stored["has_bare_times"] and source.timezone is not None:
        stored |= {"has_zoned_times": True, "has_bare_times": False}
    repeats = stored.pop("repeats")
    return {"rows_read": read, "rows_skipped": filtered + repeats, **stored}


def _table_parameters(
    store: Store, document: Document, table: MappedTable, source: AnySource, outcomes: Outcomes
) -> dict[str, Any]:
    """Also insists on the columns that this kind of table needs."""

    def require(*names: str, way_out: str = "") -> None:
        if not any(map(table.column, names)):
            cause = f'no column for {" or ".join(names)}. Name it in [[{source.kind}]]: columns.{names[0]} = "..."'
            raise header_fault(table.table, document, cause + way_out)

    if not table.table.header:
        raise InputError(f"{document}: the file is empty")
    if isinstance(source, LogSource):
        for name in ("conversation_id", "role", "content"):
            require(name)
        return {}
    require("conversation_id", "customer_id")
    if not isinstance(source, PaymentSource):
        return {}
    if not outcomes.paid_after_chat:
        require(
            "paid_at",
            way_out=". If no payment came before the end of its chat, set paid_after_chat = true in [outcomes]",
        )
    store.insert("id_map", read_id_map(source.id_map) if source.id_map else [])
    return {
        **status_lists(source.statuses),
        "has_status": table.column("status") is not None,
        "has_amount": table.column("amount") is not None,
        "has_guests": table.table.is_from_shop,
        "lists_order_items": table.table.lists_order_items,
    }


def _feed(store: Store, sql: str, names: Sequence[str], batches: Batches, parameters: dict[str, Any]) -> int:
    """Run a SQL file over the batches, which it knows as `input_rows`. Returns how many rows they held."""
    schema = pa.schema(
        [("row_id", pa.int64()), ("line", pa.int64()), *((name, pa.string()) for name in names)]
    )
    faults: list[Exception] = []
    count = 0

    def record_batches() -> Iterator[pa.RecordBatch]:
        nonlocal count
        try:
            for batch in batches:
                row_ids = np.arange(count + 1, count + 1 + len(batch[0]))
                count += len(row_ids)
                yield pa.record_batch([pa.array(row_ids), *batch], schema=schema)
        except Exception as fault:
            faults.append(fault)  # raised through DuckDB, it would abort the transaction

    with store.viewing("input_rows", pa.RecordBatchReader.from_batches(schema, record_batches())):
        store.run(sql, **parameters)
    if faults:
        raise faults[0]
    return count


def _respell_times(store: Store, document: Document, source: AnySource) -> bool:
    """Staging reads only ISO and epoch times. Returns whether any other could be turned into one."""
    lines = dict(store.execute("select written, min(line) from odd_times group by all").fetchall())
    try:
        respelled = respell(lines, source.date_order)
    except AmbiguousDate as doubt:
        raise InputError(
            f"{document}, line {lines[doubt.written]}: day, month and year could be read in more than one order. "
            f'Set date_order = "dmy", "mdy" or "ymd" in [[{source.kind}]].',
            f"It has {doubt.written!r}.",
        ) from None
    store.insert("spellings", [{"written": written, "iso": iso} for written, iso in respelled.items()])
    return bool(respelled)
