"""Parquet tables. Rows are numbered in place of lines."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from walkaway.core.errors import InputError
from walkaway.ingestion.document import Document
from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.rows import Batches, Table

_BATCH_ROWS = 8192


def _recognise(file: Export) -> bool:
    return file.start().startswith(b"PAR1")


def _read(document: Document) -> Table:
    with _readable(document):
        file = pq.ParquetFile(document.local)
    header = [column.name for column in file.schema_arrow if not pa.types.is_nested(column.type)]

    def batches() -> Batches:
        row = 1
        with _readable(document), file:
            for batch in file.iter_batches(_BATCH_ROWS, columns=header):
                yield [pa.array(range(row, row + len(batch)), pa.int64()), *map(_as_text, batch)]
                row += len(batch)

    return Table("Parquet", header, batches())


def _as_text(column: Any) -> pa.Array:
    if pa.types.is_floating(column.type):
        # pandas stores whole-number ids as floats when one is missing, and Arrow would write 1.2e+10.
        values = (None if v != v else v for v in column.to_pylist())
        texts = (
            None if v is None else str(int(v)) if abs(v) < 2**53 and v == int(v) else repr(v) for v in values
        )
        return pa.array(texts, pa.string())
    return column.cast(pa.string())


@contextmanager
def _readable(document: Document) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{document}: not a readable Parquet file", str(error)) from None


FORMAT = InputFormat("Parquet", _recognise, _read, kinds=(), suffixes=(".parquet",), last_bytes=rb"PAR1\Z")
