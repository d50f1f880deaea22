"""CSV, with whichever separator the spreadsheet chose."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from walkaway.core.errors import InputError
from walkaway.core.settings.sources import PaymentSource
from walkaway.ingestion import limits
from walkaway.ingestion.document import Document
from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.rows import ROWS_BEFORE_HEADER, IsKnown, Record, Table, header_score, table_of

_SEPARATORS = ",;\t|"


def _read(file: Export) -> Table:
    file.verify_line_sizes()
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    opening = list(islice(file.lines(), ROWS_BEFORE_HEADER))
    separator = max(_SEPARATORS, key=lambda candidate: _fit(opening, candidate, file.is_known))
    has_totals = isinstance(file.source, PaymentSource)
    return table_of("CSV", file, _records(file, separator), file.is_known, may_have_totals=has_totals)


def _fit(opening: list[str], separator: str, is_known: IsKnown) -> tuple[int, int]:
    """The best separator gives a header; failing that, the first row with the most cells."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(csv.reader((line[:20_000] for line in opening), delimiter=separator))
    return max((header_score(row, is_known) for row in rows), default=0), len(next(filter(any, rows), []))


def _records(document: Document, separator: str) -> Iterator[Record]:
    reader = csv.reader(document.lines(), delimiter=separator, strict=True, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if (cells and cells[0].strip()) or "".join(cells).strip():
                is_hint = line == 1 and re.fullmatch("sep=.?", separator.join(cells), re.IGNORECASE)
                if not is_hint:
                    yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{document}, line {line}: not valid CSV ({error}); check the quotes in this row"
        ) from None


# It takes any file, so it is listed last.
FORMAT = InputFormat("CSV", lambda file: True, _read, kinds=(), suffixes=(".csv", ".tsv"))
