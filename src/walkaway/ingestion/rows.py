"""The two shapes that every format is read into. Each row keeps the line that it came from."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from walkaway.core import limits
from walkaway.core.errors import InputError
from walkaway.core.messages import whole_characters
from walkaway.ingestion.document import Document
from walkaway.ingestion.layout import NO_LAYOUT, Layout
from walkaway.ingestion.totals import without_totals

_BATCH_ROWS = 4096
_BATCH_CHARACTERS = 2**24
ROWS_BEFORE_HEADER = 30
RECORDS_LOOKED_AT = 200

Batches = Iterator[list[pa.Array]]
Record = tuple[int, list[str]]  # a line's number and its cells
Records = Iterator[tuple[int, Any]]  # each line's number and its object
IsKnown = Callable[[str], bool]  # whether a cell is the name of a column that is wanted


@dataclass
class Table:
    """Each batch holds the line numbers, then one text column per header name."""

    form: str
    header: list[str]
    batches: Batches
    header_line: int = 1
    malformed: list[Record] = field(default_factory=list)  # filled while the batches are read
    totals: list[int] = field(default_factory=list)  # the lines of rows of totals, filled likewise
    layout: Layout = NO_LAYOUT
    added: Sequence[str] = ()  # the names in the header that the format gave, and not the file
    is_converted: bool = False  # its columns are the standard ones, and its rows are read and filtered


@dataclass
class NativeLines:
    """Each batch holds the line numbers and one JSON conversation for each."""

    form: str
    batches: Batches
    layout: Layout = NO_LAYOUT


def in_batches(rows: Iterable[Sequence[Any]]) -> Batches:
    remaining = iter(rows)
    # The first batch is small, and shows how many rows fit.
    size = 8
    while batch := list(islice(remaining, size)):
        lines, *columns = zip(*batch, strict=True)
        arrays = [pa.array(column, pa.string()) for column in columns]
        size = max(
            1,
            min(_BATCH_ROWS, 4 * size, _BATCH_CHARACTERS * len(batch) // (1 + sum(a.nbytes for a in arrays))),
        )
        yield [pa.array(lines, pa.int64()), *arrays]


def header_score(cells: Sequence[str], is_known: IsKnown) -> int:
    return sum(is_known(cell) for cell in cells if len(cell) < 200)


def table_of(
    form: str,
    document: Document,
    records: Iterator[Record],
    is_known: IsKnown,
    pads_rows: bool,
    has_totals: bool,
) -> Table:
    opening = []
    for line, cells in islice(records, ROWS_BEFORE_HEADER):
        if any(cells[limits.COLUMNS :]):
            limits.verify_width(document.name, len(cells))
        opening.append((line, cells[: limits.COLUMNS]))
    if not opening:
        return Table(form, [], iter(()))
    place = _find_header(opening, is_known)
    header_line, header = opening[place]
    while len(header) > 1 and not header[-1].strip():
        header = header[:-1]
    width = len(header)
    malformed: list[Record] = []
    totals: list[int] = []

    def rows() -> Iterator[tuple[Any, ...]]:
        below = chain(opening[place + 1 :], records)
        for line, cells in without_totals(below, header, totals) if has_totals else below:
            if len(cells) != width:
                if "".join(cells[width:]).strip() or (len(cells) < width and not pads_rows):
                    malformed.append((line, [cell[: limits.ID_CHARACTERS] for cell in cells[:width]]))
                    continue
                cells = (cells + [""] * width)[:width]
            # Files that were joined end to end repeat their header.
            if cells[-1] != header[-1] or cells[1:] != header[1:]:
                yield line, *cells

    return Table(form, [name.strip() for name in header], in_batches(rows()), header_line, malformed, totals)


def _find_header(opening: Sequence[Record], is_known: IsKnown) -> int:
    """Its place among the first rows. A title may stand above it."""
    scores = [header_score(cells, is_known) for _, cells in opening]
    if max(scores) >= 2:
        return scores.index(max(scores))
    filled = [sum(map(bool, cells)) for _, cells in opening]
    return next((place for place, count in enumerate(filled) if count > max(filled) / 2), 0)


def as_table(form: str, document: Document, for_keys: Iterable[tuple[int, Any]], records: Records) -> Table:
    """Flat objects, one a row. The keys of the objects in `for_keys` make the header."""
    keys: dict[str, None] = {}
    for _, record in for_keys:
        if isinstance(record, dict) and not record.keys() <= keys.keys():
            keys |= dict.fromkeys(record)
            limits.verify_width(document.name, len(keys))
    header = list(keys)

    def rows() -> Iterator[tuple[Any, ...]]:
        for line, record in records:
            if not isinstance(record, dict):
                raise InputError(f"{document}, line {line}: not valid JSON, or not an object")
            yield line, *map(as_cell, map(record.get, header))

    return Table(form, header, in_batches(rows()))


def as_cell(value: Any) -> str | None:
    if not isinstance(value, str):
        return None if value is None else json.dumps(value)
    return whole_characters(value)


def as_text(value: Any) -> str | None:
    """A value from a database or a plug-in, as a table's cell."""
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else value.isoformat() if isinstance(value, date) else str(value)


def named_rows(names: Sequence[str], batches: Iterable[list[pa.Array]]) -> Records:
    for batch in batches:
        for line, *cells in zip(*(column.to_pylist() for column in batch), strict=True):
            yield line, dict(zip(names, cells, strict=True))


def as_records(document: Document, table: Table) -> Records:
    yield from named_rows(table.header, table.batches)
    if table.malformed:
        raise InputError(f"{document}, line {table.malformed[0][0]}: not as many cells as the header")
