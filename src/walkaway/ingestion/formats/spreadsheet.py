"""Excel workbooks."""

import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from walkaway.core import limits
from walkaway.core.errors import InputError
from walkaway.ingestion.document import Document
from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.rows import ROWS_BEFORE_HEADER, Record, Table, header_score

_FORM = ".xlsx workbook"
_EXACT_DIGITS = 10**15
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def _recognise(file: Export) -> bool:
    return file.start().startswith((b"PK\x03\x04", _OLD_EXCEL))


def _read(document: Export) -> Table:
    import openpyxl

    if document.start().startswith(_OLD_EXCEL):
        raise InputError(f"{document}: an old or encrypted Excel file. Save it as .xlsx or CSV.")
    with document.read_as(_FORM), zipfile.ZipFile(document.local) as archive:
        limits.verify_unpacked(
            document.name, document.local, sum(part.file_size for part in archive.infolist())
        )
        if not any(name.startswith("xl/") for name in archive.namelist()):
            raise InputError(f"{document}: a zip file, and no workbook. Unpack it, and name what it holds.")

    def records() -> Iterator[Record]:
        with document.local.open("rb") as stream, document.read_as(_FORM):
            with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
                sheets = openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets
            yield from _records(document, _choose_sheet(document, sheets))

    return document.table_of("xlsx", records(), pads_rows=True)


def _choose_sheet(document: Export, sheets: list[Any]) -> Any:
    def score(sheet: Any) -> int:
        opening = islice(_records(document, sheet), ROWS_BEFORE_HEADER)
        return max((header_score(cells, document.is_known) for _, cells in opening), default=-1)

    if document.source.sheet is None:
        scores = list(map(score, sheets))
        chosen = [sheet for sheet, points in zip(sheets, scores, strict=True) if points == max(scores)]
    else:
        chosen = [sheet for sheet in sheets if sheet.title == document.source.sheet]
    if len(chosen) != 1:
        titles = ", ".join(repr(sheet.title) for sheet in sheets)
        raise InputError(
            f'{document}: say which sheet to read, with sheet = "..." in the settings.', f"It has {titles}."
        )
    return chosen[0]


def _records(document: Document, sheet: Any) -> Iterator[Record]:
    sheet.reset_dimensions()  # some writers state them wrongly, which would drop rows
    room = limits.CellRoom(document.name, document.local)
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > limits.SHEET_ROWS:
            raise InputError(f"{document}: has a row past Excel's limit of {limits.SHEET_ROWS:,} rows")
        cells = [_as_text(cell) for cell in row]
        # An empty cell takes time too, and a row is padded up to its last one.
        room.take(sum(map(len, cells)) + 8 * len(cells))
        if any(map(str.strip, cells)):
            yield number, cells


def _as_text(cell: Any) -> str:
    if (value := cell.value) is None:
        return ""
    if isinstance(value, datetime):
        # Excel keeps times as fractions of a day, so a whole second can come back a little early.
        value += timedelta(microseconds=500)
        is_date = value.time().isoformat("seconds") == "00:00:00" and "h" not in cell.number_format.lower()
        return value.date().isoformat() if is_date else value.isoformat(timespec="milliseconds")
    if isinstance(value, int | float) and not isinstance(value, bool):
        if abs(value) >= _EXACT_DIGITS:
            return f"{value:.14E}"  # Excel has rounded it, and this spelling is refused as an id
        if value == int(value):
            return str(int(value))
    return str(value)


FORMAT = InputFormat(
    "xlsx", _recognise, _read, kinds=(), suffixes=(".xlsx",), last_bytes=rb"PK\x05\x06.{18}\Z"
)
