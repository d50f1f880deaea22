"""Turn a file into batches of text cells, each row with the line that it came from."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from walkaway.errors import InputError
from walkaway.logs.files import read_lines

_BATCH_ROWS = 4096


@dataclass
class Table:
    """Each batch holds the line numbers, then one text column per header name."""

    header: list[str]
    batches: Iterator[list[pa.Array]]
    malformed: list[tuple[int, list[str]]] = field(default_factory=list)  # filled while the batches are read


@dataclass
class NativeLines:
    """Each batch holds the line numbers and the lines."""

    batches: Iterator[list[pa.Array]]


def read_file(path: Path) -> Table | NativeLines:
    with path.open("rb") as stream:
        if stream.read(4) == b"PAR1":
            return _read_parquet(path)
    first = next((line.strip() for line in read_lines(path) if line.strip()), None)
    if first is None:
        raise InputError(f"{path}: the file is empty")
    if first.startswith("{") or path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        numbered = ((number, line) for number, line in enumerate(read_lines(path), 1) if not line.isspace())
        return NativeLines(_in_batches(numbered))
    return _read_csv(path, max(",;\t|", key=first.count))


def _in_batches(rows: Iterable[Sequence[Any]]) -> Iterator[list[pa.Array]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, _BATCH_ROWS)):
        lines, *columns = zip(*batch, strict=True)
        yield [pa.array(lines, pa.int64()), *(pa.array(column, pa.string()) for column in columns)]


def _read_csv(path: Path, separator: str) -> Table:
    records = _csv_records(path, separator)
    _, header = next(records, (0, []))
    malformed: list[tuple[int, list[str]]] = []

    def rows() -> Iterator[tuple[Any, ...]]:
        for line, cells in records:
            if len(cells) == len(header):
                yield line, *cells
            else:
                malformed.append((line, cells))

    return Table(header, _in_batches(rows()), malformed)


def _csv_records(path: Path, separator: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), 2**24))
    reader = csv.reader(read_lines(path), delimiter=separator, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: not valid CSV ({error}); check the quotes in this row"
        ) from None


def _read_parquet(path: Path) -> Table:
    def unreadable(error: Exception) -> InputError:
        return InputError(f"{path}: not a readable Parquet file", str(error))

    try:
        file = pq.ParquetFile(path)
    except (pa.ArrowException, OSError) as error:
        raise unreadable(error) from None
    header = [column.name for column in file.schema_arrow if not pa.types.is_nested(column.type)]

    def batches() -> Iterator[list[pa.Array]]:
        row = 1
        try:
            for batch in file.iter_batches(columns=header):
                yield [
                    pa.array(range(row, row + len(batch)), pa.int64()),
                    *(c.cast(pa.string()) for c in batch),
                ]
                row += len(batch)
        except (pa.ArrowException, OSError) as error:
            raise unreadable(error) from None

    return Table(header, batches())
