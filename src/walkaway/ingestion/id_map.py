"""The optional map from the payment system's customers to the chat system's."""

from collections import Counter
from pathlib import Path

from walkaway.core.errors import InputError
from walkaway.core.settings.sources import ProfileSource
from walkaway.ingestion.column_names import plain
from walkaway.ingestion.document import Document
from walkaway.ingestion.reader import read_document
from walkaway.ingestion.rows import Table

_COLUMNS = ("payment_customer_id", "customer_id")


def read_id_map(path: str) -> list[dict[str, str]]:
    document = Document(path, Path(path))
    table = read_document(document, ProfileSource(where={_COLUMNS[0]: []}), Counter())
    assert isinstance(table, Table)
    names = list(map(plain, table.header))
    if any(plain(column) not in names for column in _COLUMNS):
        raise InputError(
            f"{path}, line {table.header_line}: an id map needs the columns {' and '.join(_COLUMNS)}"
        )
    mapped: dict[str, str] = {}
    for lines, *columns in table.batches:
        cells = (columns[names.index(plain(column))].to_pylist() for column in _COLUMNS)
        for line, theirs, ours in zip(lines.to_pylist(), *cells, strict=True):
            if theirs and ours and mapped.setdefault(theirs.strip(), ours.strip()) != ours.strip():
                raise InputError(
                    f"{path}, line {line}: this payment customer is already mapped to another customer"
                )
    if table.malformed:
        raise InputError(f"{path}, line {table.malformed[0][0]}: not as many cells as the header")
    return [dict(zip(_COLUMNS, pair, strict=True)) for pair in mapped.items()]
