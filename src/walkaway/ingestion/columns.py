"""Match a table's columns to the standard names, and apply its row filter."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from walkaway.core.errors import InputError
from walkaway.core.settings.sources import AnySource, LogSource, PaymentSource, ProfileSource
from walkaway.ingestion.column_names import bare, candidates, plain
from walkaway.ingestion.document import Document
from walkaway.ingestion.rows import Batches, Table


@dataclass
class MappedTable:
    table: Table
    standard: dict[str, int | None]  # standard name -> place in the header
    packed: dict[str, dict[str, int]]  # "profile" or "attributes" -> field -> place
    filters: dict[int, list[str]]
    rows_filtered: int = 0

    @property
    def names(self) -> list[str]:
        return [*self.standard, *self.packed]

    def column(self, name: str) -> str | None:
        place = self.standard.get(name)
        return None if place is None else self.table.header[place]

    def batches(self) -> Batches:
        for batch in self.table.batches:
            size = len(batch[0])
            for place, wanted in self.filters.items():
                cells = pc.utf8_lower(pc.utf8_trim_whitespace(batch[place + 1].fill_null("")))
                matches = pc.is_in(cells, pa.array(wanted, pa.string()))
                batch = [column.filter(matches) for column in batch]
            lines, *columns = batch
            self.rows_filtered += size - len(lines)
            absent = pa.nulls(len(lines), pa.string())
            yield [
                lines,
                *(
                    absent if place is None else self._cells(name, place, columns)
                    for name, place in self.standard.items()
                ),
                *(_as_json(columns, fields) if fields else absent for fields in self.packed.values()),
            ]

    def _cells(self, name: str, place: int, columns: Sequence[pa.Array]) -> pa.Array:
        cells, header = columns[place], self.table.header
        if name in ("timestamp", "paid_at"):
            names = list(map(bare, header))
            if names[place] == "time" and "date" in names:
                joined = pc.binary_join_element_wise(columns[names.index("date")], cells, " ")
                cells = pc.if_else(pc.match_substring_regex(cells, r"^\s*\d\d?:"), joined, cells)
            if plain(header[place]).endswith("(utc)"):
                cells = pc.replace_substring_regex(
                    cells, r"^(.*[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?)\s*$", r"\1Z"
                )
        return cells


def _as_json(columns: Sequence[pa.Array], fields: Mapping[str, int]) -> pa.Array:
    rows = zip(*(columns[place].to_pylist() for place in fields.values()), strict=True)
    objects = ({name: cell for name, cell in zip(fields, row, strict=True) if cell} for row in rows)
    return pa.array((json.dumps(filled) if filled else None for filled in objects), pa.string())


def map_table(table: Table, source: AnySource, document: Document, insists: bool = True) -> MappedTable:
    header = table.header
    if table.is_converted:
        standard = {
            name: header.index(name) if name in header else None for name in source.columns.model_dump()
        }
        return MappedTable(table, standard, {"profile": {}, "attributes": {}}, {})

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

    stated = {name: column for name, column in source.columns.model_dump().items() if column is not None}
    taken = {name: named(column) for name, column in stated.items() if column}

    def likely(name: str) -> list[int]:
        places = [] if name in stated else candidates(source.kind, name, header)
        return [named(header[place]) for place in places if place not in taken.values()]

    standard = {name: taken.get(name, next(iter(likely(name)), None)) for name in source.columns.model_dump()}
    packed = {}
    if isinstance(source, PaymentSource):
        # A shop gives an id, an address and perhaps metadata. Staging picks the one that the logs use.
        standard |= dict(
            zip(("customer_id_2", "customer_id_3"), [*likely("customer_id")[1:], None, None], strict=False)
        )
        # Some paid orders have no payment time. The order's own time is then the nearest.
        standard["ordered_at"] = next(iter(likely("paid_at")[1:]), None) if table.lists_order_items else None
        if insists and standard["status"] is None and "status" not in stated:
            _refuse_unread_status(table, document)
    else:
        packed["profile"] = {name: named(column) for name, column in source.fields.items()}
    if isinstance(source, LogSource):
        packed["attributes"] = {name: named(column) for name, column in source.attributes.items()}
    elif isinstance(source, ProfileSource) and not source.fields:
        packed["profile"] = {
            name: place for place, name in enumerate(header) if name and place not in standard.values()
        }
    filters = {named(column): _spellings(wanted) for column, wanted in source.where.items()}
    return MappedTable(table, standard, packed, filters)


def _refuse_unread_status(table: Table, document: Document) -> None:
    """With its status unread, every failed attempt would count as a payment."""
    if any(
        re.search("status|result|outcome|success|ステータス|状態|状态", plain(name)) for name in table.header
    ):
        cause = 'a column looks like a status. Name it in [[payments]] with columns.status = "...", or set that to ""'
        raise header_fault(table, document, cause)


def header_fault(table: Table, document: Document, cause: str) -> InputError:
    # A file with no header has customers' text in its place, so the names go in the detail.
    detail = f"Its columns are: {', '.join(table.header)[:2000]}"
    return InputError(f"{document}, line {table.header_line}: {cause}.", detail)


def _spellings(values: Sequence[str]) -> list[str]:
    """A whole number comes out of some tools as 1.0."""
    lowered = [value.strip().lower() for value in values]
    return lowered + [f"{value}.0" for value in lowered if value.isdigit()]
