"""Match a table's columns to the standard names."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import pyarrow as pa

from walkaway.core.errors import InputError
from walkaway.core.settings.sources import AnySource, LogSource, PaymentSource, ProfileSource
from walkaway.ingestion.column_names import candidates, places_of, plain, usual_names
from walkaway.ingestion.document import Document
from walkaway.ingestion.json_values import value_at
from walkaway.ingestion.mapped_table import MappedTable, spellings
from walkaway.ingestion.messages import MessageReader
from walkaway.ingestion.payment_marks import PaymentMarks
from walkaway.ingestion.rows import Batches, Table, as_cell

_STANDARD = {
    "logs": "conversation_id customer_id timestamp role content order paid paid_at language timezone is_answer",
    "payments": "conversation_id customer_id paid_at ordered_at amount status type timezone",
    "profiles": "conversation_id customer_id",
}
_PACKED = ("profile", "attributes")


def map_table(
    table: Table, source: AnySource, document: Document, notes: Counter[str], insists: bool = True
) -> MappedTable:
    names = _STANDARD[source.kind].split()
    if table.is_converted:
        places = {name: places_of([plain(name)], table.header) for name in (*names, *_PACKED)}
        return MappedTable(table, places, {}, {}, None)

    stated = {name: column for name, column in source.columns.model_dump().items() if column is not None}
    renames = {
        name: getattr(source, key, {}) for name, key in zip(_PACKED, ("fields", "attributes"), strict=True)
    }
    paths = [*stated.values(), *source.where, *renames["profile"].values(), *renames["attributes"].values()]
    paths += [*" ".join(table.layout.columns.values()).split(), *usual_names(source.kind, "customer_id")]
    table = _with_paths(table, paths)
    header = table.header

    def named(column: str) -> int:
        places = [place for place, name in enumerate(header) if name == column.strip()]
        places = places or [place for place, name in enumerate(header) if plain(name) == plain(column)]
        if not places:
            raise header_fault(
                table, document, f"the settings name the column {column!r}, which is not in the header"
            )
        if len(places) > 1:
            raise header_fault(table, document, f"more than one column is named {column!r}")
        return places[0]

    taken = {name: named(column) for name, column in stated.items() if column}

    def found(name: str) -> list[int]:
        own = places_of(list(map(plain, table.layout.columns.get(name, "").split())), header)
        # A column that a format has added holds what the stated one held, unpacked.
        if name in stated and not any(header[place] in table.added for place in own):
            return [taken[name]] if name in taken else []
        usual = [place for place in candidates(source.kind, name, header) if place not in taken.values()]
        if isinstance(source, PaymentSource) and name.endswith("_id"):
            # A shop gives an id, an address and perhaps metadata. Staging picks the one that the logs use.
            return [named(header[place]) for place in dict.fromkeys([*own, *usual])]
        if not own and name == "content":
            own = list(dict.fromkeys([*usual[:1], *places_of(["parts"], header)]))
        return [named(header[place]) for place in own or usual[:1]]

    standard = {name: found(name) for name in names}
    packed = {name: {field: named(column) for field, column in renames[name].items()} for name in _PACKED}
    if isinstance(source, PaymentSource):
        packed = {}
        if standard["ordered_at"] == standard["paid_at"]:
            standard["ordered_at"] = []
        if insists and not standard["status"] and "status" not in stated:
            _refuse_unread_status(table, document)
    elif isinstance(source, ProfileSource):
        ids = {place for places in standard.values() for place in places}
        rest = {name: place for place, name in enumerate(header) if name and place not in ids}
        packed = {"profile": packed["profile"] or rest}
    filters = {named(column): spellings(wanted) for column, wanted in source.where.items()}
    reader = MessageReader(source, notes, table.layout) if isinstance(source, LogSource) else None
    marks = None
    if isinstance(source, PaymentSource):
        read = {*filters, *(place for name in names if name != "type" for place in standard[name])}
        # A product's own kinds of rows are known, and the user has vouched for a column that they named.
        asks = not table.layout.is_from_shop and "type" not in stated
        marks = PaymentMarks(header, read, [place for place in standard["type"] if place not in read], asks)
    return MappedTable(table, standard, packed, filters, reader, marks)


def _with_paths(table: Table, paths: Iterable[str]) -> Table:
    """Adds a column for each dotted path that leads into a column's JSON."""
    places = {plain(name): place for place, name in enumerate(table.header)}
    inner = {
        path: (places[plain(first)], rest)
        for path in paths
        for first, _, rest in [path.partition(".")]
        if rest and plain(path) not in places and plain(first) in places
    }

    def extracted(columns: Sequence[pa.Array]) -> Iterable[pa.Array]:
        for place, rest in inner.values():
            yield pa.array(
                [as_cell(value_at(cell, rest)) for cell in columns[place].to_pylist()], pa.string()
            )

    def batches() -> Batches:
        for batch in table.batches:
            yield [*batch, *extracted(batch[1:])]

    return replace(table, header=[*table.header, *inner], batches=batches()) if inner else table


def _refuse_unread_status(table: Table, document: Document) -> None:
    """With its status unread, every failed attempt would count as a payment."""
    if any(
        re.search("status|result|outcome|success|ステータス|状態|状态", plain(name)) for name in table.header
    ):
        cause = 'a column looks like a status. Name it in [[payments]] with columns.status = "...", or set that to ""'
        raise header_fault(table, document, cause)


def header_fault(table: Table, document: Document, cause: str) -> InputError:
    # A file with no header has customers' text in its place, so the names go in the detail.
    detail = f"Its columns are: {', '.join(name for name in table.header if name not in table.added)[:2000]}"
    return InputError(f"{document}, line {table.header_line}: {cause}.", detail)
