"""The optional map from the payment system's customers to the chat system's."""

from pathlib import Path

from walkaway.core.errors import InputError
from walkaway.ingestion.column_names import plain
from walkaway.ingestion.document import Document
from walkaway.ingestion.reader import read_table
from walkaway.ingestion.rows import as_records

_COLUMNS = ("payment_customer_id", "customer_id")


def read_id_map(path: str) -> list[dict[str, str]]:
    document, wanted = Document(path, Path(path)), list(map(plain, _COLUMNS))
    table = read_table(document, lambda cell: plain(cell) in wanted)
    table.header = list(map(plain, table.header))
    if not set(wanted) <= set(table.header):
        raise InputError(
            f"{path}, line {table.header_line}: an id map needs the columns {' and '.join(_COLUMNS)}"
        )
    mapped: dict[str, str] = {}
    for line, record in as_records(document, table):
        theirs, ours = ((record[name] or "").strip() for name in wanted)
        if theirs and ours and mapped.setdefault(theirs, ours) != ours:
            raise InputError(
                f"{path}, line {line}: this payment customer is already mapped to another customer"
            )
    return [dict(zip(_COLUMNS, pair, strict=True)) for pair in mapped.items()]
