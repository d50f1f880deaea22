"""Parquet tables. Rows are numbered in place of lines."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from walkaway.core import limits
from walkaway.ingestion.document import Document
from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.rows import Batches, Table, as_text

_BATCH_ROWS = 8192
_BATCH_BYTES = 2**24


def _recognise(file: Export) -> bool:
    return file.start().startswith(b"PAR1")


def _read(document: Document) -> Table:
    stated, found = (limits.CellRoom(document.name, document.local) for _ in range(2))
    with document.read_as("Parquet file"):
        metadata = pq.read_metadata(document.local)
        limits.verify_width(document.name, metadata.num_columns)
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        chunks = [group.column(place) for group in groups for place in range(group.num_columns)]
        stated.take(sum(chunk.total_uncompressed_size + 4 * chunk.num_values for chunk in chunks))
        # Read as a dictionary, a repeated text can be measured before it is written out for each row.
        # One that is stored as differences cannot be read so, and comes in small batches.
        deltas = [chunk for chunk in chunks if any("DELTA" in name for name in chunk.encodings)]
        deltas = [chunk for chunk in deltas if chunk.physical_type == "BYTE_ARRAY"]
        texts = {chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"}
        file = pq.ParquetFile(
            document.local, read_dictionary=texts - {chunk.path_in_schema for chunk in deltas}
        )
    largest = max((chunk.total_uncompressed_size for chunk in deltas), default=1)
    batch_rows = max(8, min(_BATCH_ROWS, found.left // largest))

    def batches() -> Batches:
        row = 1
        with document.read_as("Parquet file"), file:
            for batch in file.iter_batches(batch_rows):
                found.take(size := sum(map(_size, batch.columns)))
                step = max(1, len(batch) * _BATCH_BYTES // max(size, 1))
                for part in (batch.slice(start, step) for start in range(0, len(batch), step)):
                    yield [pa.array(range(row, row + len(part)), pa.int64()), *map(_as_text, part.columns)]
                    row += len(part)

    return Table("Parquet", file.schema_arrow.names, batches())


def _size(column: Any) -> int:
    """In bytes, once its dictionaries are written out."""
    if pa.types.is_dictionary(column.type) and not pa.types.is_primitive(column.type.value_type):
        return int(pc.sum(pc.binary_length(column.dictionary).take(column.indices), min_count=0).as_py())
    if pa.types.is_struct(column.type):
        return sum(map(_size, column.flatten()))
    return _size(column.values) if pa.types.is_nested(column.type) else int(column.nbytes)


def _as_text(column: Any) -> pa.Array:
    if pa.types.is_nested(column.type):
        return pa.array(map(as_text, column.to_pylist(maps_as_pydicts="strict")), pa.string())
    if pa.types.is_floating(column.type):
        # pandas stores whole-number ids as floats when one is missing, and Arrow would write 1.2e+10.
        values = (None if v != v else v for v in column.to_pylist())
        texts = (
            None if v is None else str(int(v)) if abs(v) < 2**53 and v == int(v) else repr(v) for v in values
        )
        return pa.array(texts, pa.string())
    return column.cast(pa.string())


FORMAT = InputFormat("Parquet", _recognise, _read, kinds=(), suffixes=(".parquet",), last_bytes=rb"PAR1\Z")
