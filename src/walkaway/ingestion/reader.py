"""Find the format that recognises a file, and read the file with it."""

import traceback
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import Any, cast

from walkaway.core.errors import InputError
from walkaway.core.registry import Registry
from walkaway.core.settings.sources import AnySource, LogSource, Source
from walkaway.ingestion.branches import with_branches_marked
from walkaway.ingestion.column_names import bare, known_names
from walkaway.ingestion.document import Document
from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.rows import RECORDS_LOOKED_AT, IsKnown, NativeLines, Table, as_table, as_text
from walkaway.ingestion.speakers import layout_of_roles

# The first that recognises a file reads it. Plug-ins are asked before these.
FORMATS: Registry[InputFormat] = Registry(
    "walkaway.formats",
    {
        "text_chats": "walkaway.ingestion.formats.text_chats:FORMAT",
        "line_account": "walkaway.ingestion.formats.line_account:FORMAT",
        "intercom": "walkaway.ingestion.formats.intercom:FORMAT",
        "zendesk": "walkaway.ingestion.formats.zendesk:FORMAT",
        "calls": "walkaway.ingestion.formats.calls:FORMAT",
        "chats": "walkaway.ingestion.formats.chats:FORMAT",
        "opentelemetry": "walkaway.ingestion.formats.opentelemetry:FORMAT",
        "langfuse": "walkaway.ingestion.formats.langfuse:FORMAT",
        "chatwoot": "walkaway.ingestion.formats.chatwoot:FORMAT",
        "exchanges": "walkaway.ingestion.formats.exchanges:FORMAT",
        "message_cells": "walkaway.ingestion.formats.message_cells:FORMAT",
        "transcripts": "walkaway.ingestion.formats.transcripts:FORMAT",
        "shopify": "walkaway.ingestion.formats.shops:SHOPIFY",
        "stripe": "walkaway.ingestion.formats.shops:STRIPE",
        "woocommerce": "walkaway.ingestion.formats.shops:WOOCOMMERCE",
        "square": "walkaway.ingestion.formats.shops:SQUARE",
        "paypal": "walkaway.ingestion.formats.shops:PAYPAL",
        "wechat_pay": "walkaway.ingestion.formats.shops:WECHAT_PAY",
        "parquet": "walkaway.ingestion.formats.parquet:FORMAT",
        "xlsx": "walkaway.ingestion.formats.spreadsheet:FORMAT",
        "json": "walkaway.ingestion.formats.flat_json:FORMAT",
        "csv": "walkaway.ingestion.formats.delimited:FORMAT",
    },
)
_KINDS = {"logs", "payments", "profiles"}
_NEEDED_COLUMNS = ("conversation_id", "role", "content", "paid_at")


def formats_for(kind: str | None) -> dict[str, InputFormat]:
    """The formats that an input of this kind may have, in the order in which they are asked."""
    formats = {name: FORMATS[name] for name in sorted(FORMATS, key=FORMATS.built_in.__contains__)}
    for name, input_format in formats.items():
        if not isinstance(input_format, InputFormat) or not set(input_format.kinds) <= _KINDS:
            raise InputError(
                f"The plug-in {name} in {FORMATS.group} must be a walkaway.InputFormat, "
                "with a list of kinds from logs, payments and profiles."
            )
    return {name: entry for name, entry in formats.items() if not entry.kinds or kind in entry.kinds}


def read_document(document: Document, source: AnySource, notes: Counter[str]) -> Table | NativeLines:
    """What the user should know about the reading is counted in `notes`, as the batches are read."""
    formats = formats_for(source.kind)
    stated = [*source.columns.model_dump().values(), *source.where]
    stated += [column for input_format in formats.values() for column in input_format.columns]
    known = known_names(source.kind, filter(None, stated))
    file = _export(document, source, lambda cell: bare(cell) in known, notes)
    content = _read(file, formats)
    if not isinstance(source, LogSource) or not isinstance(content, Table) or content.is_converted:
        return content
    if not content.layout.columns and set(file.columns) <= set(content.header):
        layout = layout_of_roles(file.first_records, source, needs_field=False)
        content = replace(content, layout=layout) if layout.columns else content
    quiet = replace(file, notes=Counter())
    return with_branches_marked(content, lambda: cast(Table, _read(quiet, formats)), source)


def read_table(document: Document, is_known: IsKnown) -> Table:
    """A table that is no input of an audit. `is_known` tells the names in its header."""
    return _export(document, Source(), is_known, Counter()).table()


def _export(document: Document, source: Source, is_known: IsKnown, notes: Counter[str]) -> Export:
    def read_general(file: Export) -> Table:
        table = _read(file, formats_for(None))
        assert isinstance(table, Table)
        return table

    location = (document.name, document.local, document.stated_encoding)
    return Export(*location, source=source, is_known=is_known, read_table=read_general, notes=notes)


def _read(file: Export, formats: Mapping[str, InputFormat]) -> Table | NativeLines:
    for name, input_format in formats.items():
        with _blaming(name, file):
            if input_format.recognise(file):
                content = input_format.read(file)
                if isinstance(content, Table | NativeLines):
                    return content
                records = _numbered(name, file, content)
                opening = list(islice(records, RECORDS_LOOKED_AT))
                table = as_table(input_format.name, file, opening, chain(opening, records))
                # No record at all is an export with no rows, and not one that lacks a column.
                table.header = table.header or list(_NEEDED_COLUMNS)
                return table
    raise InputError(f"{file}: no input format recognises it")


def _numbered(name: str, file: Export, records: Iterable[Any]) -> Iterator[tuple[int, dict[str, Any]]]:
    """The dicts that a format yields, as text, each with its own `line` or else its number."""
    keys: set[str] = set()
    with _blaming(name, file):
        for number, record in enumerate(records, 1):
            if not isinstance(record, Mapping):
                raise InputError(f"{file}: the format {name} must yield dicts, not {type(record).__name__}.")
            if number <= RECORDS_LOOKED_AT:
                keys.update(record)
            elif not keys.issuperset(record):
                raise InputError(
                    f"{file}: the format {name} yields a new key in record {number:,}. "
                    "Give every record the same keys, with None for a missing value."
                )
            cells = {str(key): as_text(value) for key, value in record.items() if key != "line"}
            yield int(record.get("line", number)), cells


@contextmanager
def _blaming(name: str, file: Export) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if name in FORMATS.built_in or isinstance(error, InputError):
            raise
        # The error's own words may quote the file, so they go in the detail.
        raise InputError(
            f"{file}: the plug-in {name} in {FORMATS.group} failed with {type(error).__name__}.",
            traceback.format_exc(),
        ) from None
