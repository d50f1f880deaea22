"""CSV, with whichever separator the spreadsheet chose."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from walkaway.core import limits
from walkaway.core.errors import InputError
from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.rows import ROWS_BEFORE_HEADER, IsKnown, Record, Table, header_score

_SEPARATORS = ",;\t|"


def _read(file: Export) -> Table:
    records = csv_records(file.name, file.lines(), file.is_known)
    return file.table_of("CSV", (record for record in records if record[1]))


def csv_records(name: str, lines: Iterator[str], is_known: IsKnown) -> Iterator[Record]:
    """Every row, as a spreadsheet would count them. A blank one has no cells."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    opening = list(islice(lines, ROWS_BEFORE_HEADER))
    separator = max(_SEPARATORS, key=lambda candidate: _fit(opening, candidate, is_known))
    reader = csv.reader(chain(opening, lines), delimiter=separator, strict=True, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            is_hint = line == 1 and re.fullmatch("sep=.?", separator.join(cells), re.IGNORECASE)
            yield line, cells if any(map(str.strip, cells)) and not is_hint else []
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: not valid CSV ({error}); check the quotes in this row"
        ) from None


def _fit(opening: list[str], separator: str, is_known: IsKnown) -> tuple[int, int]:
    """The best separator gives a header; failing that, the first row with the most cells."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(csv.reader((line[:20_000] for line in opening), delimiter=separator))
    return max((header_score(row, is_known) for row in rows), default=0), len(next(filter(any, rows), []))


# It takes any file, so it is listed last.
FORMAT = InputFormat("CSV", lambda file: True, _read, kinds=(), suffixes=(".csv", ".tsv"))
