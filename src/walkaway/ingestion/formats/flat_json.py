"""JSON objects, one message, payment or profile each."""

from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.json_records import JSON_SUFFIXES
from walkaway.ingestion.rows import Table, as_table


def _read(file: Export) -> Table:
    """It is read twice, since a key may first appear in the last record."""
    return as_table("JSON", file, file.records(), file.records())


FORMAT = InputFormat("JSON", lambda file: file.is_json, _read, kinds=(), suffixes=JSON_SUFFIXES)
