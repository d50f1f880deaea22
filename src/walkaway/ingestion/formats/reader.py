"""Tell a file's format from its content, and read it."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from walkaway.core.errors import InputError
from walkaway.core.settings.sources import AnySource, LogSource
from walkaway.ingestion.formats import chats
from walkaway.ingestion.formats.column_names import bare, known_names
from walkaway.ingestion.formats.delimited import read_delimited
from walkaway.ingestion.formats.document import Document
from walkaway.ingestion.formats.intercom import from_intercom, is_intercom
from walkaway.ingestion.formats.json_records import is_json_lines, json_lines, json_records
from walkaway.ingestion.formats.langfuse import from_traces, is_langfuse
from walkaway.ingestion.formats.parquet import read_parquet
from walkaway.ingestion.formats.rows import IsKnown, NativeLines, Table, in_batches
from walkaway.ingestion.formats.spreadsheet import read_workbook

_RECORDS_LOOKED_AT = 200

Records = Iterator[tuple[int, Any]]


def read_document(document: Document, source: AnySource) -> Table | NativeLines:
    known = known_names(source.kind, filter(None, [*source.columns.model_dump().values(), *source.where]))
    known |= {"input", "output"} if isinstance(source, LogSource) else set()

    def is_known(cell: str) -> bool:
        return bare(cell) in known

    table = read_table(document, is_known, source.sheet)
    if table is None:
        return _read_json(document, source)
    if isinstance(source, LogSource) and is_langfuse(table.header) and not source.columns.content:
        return from_traces(as_records(document, table))
    return table


def read_table(document: Document, is_known: IsKnown, sheet: str | None = None) -> Table | None:
    """None for JSON, which need not be a table."""
    start = document.start()
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{document}: an old or encrypted Excel file. Save it as .xlsx or CSV.")
    if start.startswith(b"PAR1"):
        return read_parquet(document)
    if start.startswith(b"PK\x03\x04"):
        return read_workbook(document, is_known, sheet)
    if _is_json(document, start):
        return None
    document.verify_line_sizes()
    return read_delimited(document, is_known)


def _is_json(document: Document, start: bytes) -> bool:
    text = "".join(start.decode(document.encoding, "ignore").split())
    return text.startswith(("{", "[{", "[]", "[[")) or document.suffix in (".json", ".jsonl", ".ndjson")


def _read_json(document: Document, source: AnySource) -> Table | NativeLines:
    records = json_records(document)
    opening = list(islice(records, _RECORDS_LOOKED_AT))
    records = chain(opening, records)
    objects = [record for _, record in opening if isinstance(record, dict)]
    if not isinstance(source, LogSource):
        return as_table(document, objects, records)
    if any(map(is_intercom, objects)):
        mapped = source.model_copy(
            update={"columns": type(source.columns)(customer_id=source.columns.customer_id)}
        )
        converted = ((line, from_intercom(record)) for line, record in records)
        return NativeLines("Intercom", in_batches(chats.as_native_lines(converted, mapped, needs_ids=False)))
    if objects and not any(chats.messages_in(record, source) is not None for record in objects):
        return (
            from_traces(records) if any(map(is_langfuse, objects)) else as_table(document, objects, records)
        )
    is_one_a_line = len({line for line, _ in opening}) == len(opening) > 1 and is_json_lines(document)
    if is_one_a_line and chats.is_native(objects, source):
        return NativeLines("JSON Lines", in_batches(json_lines(document)))
    needs_ids = not chats.has_ids(objects, source) and not source.columns.conversation_id
    return NativeLines("JSON", in_batches(chats.as_native_lines(records, source, needs_ids)))


def as_table(document: Document, objects: list[dict[str, Any]], records: Records) -> Table:
    """Flat objects, one message or payment each."""
    header = list(dict.fromkeys(key for record in objects for key in record))

    def rows() -> Iterator[tuple[Any, ...]]:
        for line, record in records:
            if not isinstance(record, dict):
                raise InputError(f"{document}, line {line}: not valid JSON, or not an object")
            cells = map(record.get, header)
            yield (
                line,
                *(
                    _printable(cell) if isinstance(cell, str) else cell if cell is None else json.dumps(cell)
                    for cell in cells
                ),
            )

    return Table("JSON", header, in_batches(rows()))


def _printable(text: str) -> str:
    """JSON can escape half of an emoji, which is not text."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def as_records(document: Document, table: Table) -> Records:
    for batch in table.batches:
        for line, *cells in zip(*(column.to_pylist() for column in batch), strict=True):
            yield line, dict(zip(table.header, cells, strict=True))
    if table.malformed:
        raise InputError(f"{document}, line {table.malformed[0][0]}: not as many cells as the header")
