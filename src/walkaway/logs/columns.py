"""Match a table's columns to the standard names, and apply its row filter."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from walkaway.errors import InputError
from walkaway.logs.readers import Table
from walkaway.settings.sources import LogSource, PaymentSource, ProfileSource

AnySource = LogSource | PaymentSource | ProfileSource


@dataclass
class MappedTable:
    table: Table
    standard: dict[str, int | None]  # standard name -> place in the header
    packed: dict[str, dict[str, int]]  # "profile" or "attributes" -> field -> place
    filters: dict[int, list[str]]
    rows_read: int = 0
    rows_filtered: int = 0

    @property
    def names(self) -> list[str]:
        return [*self.standard, *self.packed]

    def has(self, name: str) -> bool:
        return self.standard.get(name) is not None

    def batches(self) -> Iterator[list[pa.Array]]:
        for batch in self.table.batches:
            size = len(batch[0])
            for place, wanted in self.filters.items():
                cells = pc.utf8_lower(pc.utf8_trim_whitespace(batch[place + 1].fill_null("")))
                matches = pc.is_in(cells, pa.array(wanted, pa.string()))
                batch = [column.filter(matches) for column in batch]
            lines, *columns = batch
            self.rows_read += size
            self.rows_filtered += size - len(lines)
            absent = pa.nulls(len(lines), pa.string())
            yield [
                lines,
                *(absent if place is None else columns[place] for place in self.standard.values()),
                *(_as_json(columns, fields) if fields else absent for fields in self.packed.values()),
            ]


def _as_json(columns: Sequence[pa.Array], fields: Mapping[str, int]) -> pa.Array:
    rows = zip(*(columns[place].to_pylist() for place in fields.values()), strict=True)
    objects = ({name: cell for name, cell in zip(fields, row, strict=True) if cell} for row in rows)
    return pa.array((json.dumps(found) if found else None for found in objects), pa.string())


def map_table(table: Table, source: AnySource, path: Path) -> MappedTable:
    def place_of(column: str) -> int | None:
        places = [place for place, name in enumerate(table.header) if name == column] or [
            place for place, name in enumerate(table.header) if _plain(name) == _plain(column)
        ]
        if len(places) > 1:
            raise InputError(f"{path}: the header has more than one column named {column!r}")
        return places[0] if places else None

    def required(column: str) -> int:
        place = place_of(column)
        if place is None:
            raise missing_column(
                table, path, f"the settings name the column {column!r}, which is not in the header"
            )
        return place

    standard = {
        name: place_of(name) if column is None else required(column)
        for name, column in source.columns.model_dump().items()
    }
    packed = {}
    if isinstance(source, LogSource | ProfileSource):
        packed["profile"] = {name: required(column) for name, column in source.fields.items()}
    if isinstance(source, LogSource):
        packed["attributes"] = {name: required(column) for name, column in source.attributes.items()}
        if source.columns.order is None:
            standard["order"] = None  # a column that happens to be called "order" is more often a purchase's
    elif isinstance(source, ProfileSource) and not source.fields:
        ids = standard.values()
        packed["profile"] = {
            name.strip(): place for place, name in enumerate(table.header) if place not in ids
        }
    filters = {required(column): _spellings(wanted) for column, wanted in source.where.items()}
    return MappedTable(table, standard, packed, filters)


def missing_column(table: Table, path: Path, cause: str) -> InputError:
    # A file with no header has customers' text in its place, so the names go in the detail.
    return InputError(f"{path}, line 1: {cause}.", f"Its columns are: {', '.join(table.header)[:2000]}")


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def _spellings(values: Sequence[str]) -> list[str]:
    """A whole number comes out of some tools as 1.0."""
    plain = [value.strip().lower() for value in values]
    return plain + [f"{value}.0" for value in plain if value.isdigit()]
