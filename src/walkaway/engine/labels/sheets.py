"""Read people's labels from filled sheets and plain tables, however a spreadsheet saved them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from walkaway.core import limits
from walkaway.core.errors import InputError
from walkaway.core.turns import STAGES
from walkaway.ingestion.document import Document
from walkaway.ingestion.formats.delimited import csv_records

# A sheet's row id, or a conversation's id and the number of a customer turn.
TurnName = str | tuple[str, int]
Record = tuple[str, list[str]]  # where it is, and its cells

_NOT_LABELS = {"row_id", "conversation_so_far", "turn_to_label", "conversation_id", "customer_turn"}


@dataclass(frozen=True)
class GivenLabel:
    turn: TurnName
    labeller: str
    stage: str
    place: str  # file and line


def read_labels(paths: Sequence[Path]) -> list[GivenLabel]:
    """A column `stage` belongs to a labeller named after the file; any other label column names its own."""
    files = list({path.resolve(): path for path in paths}.values())
    stems = Counter(path.stem for path in files)
    labels: dict[tuple[TurnName, str], GivenLabel] = {}
    for path in files:
        owner = path.stem if stems[path.stem] == 1 else str(path)
        given = list(limits.at_most(_labels_in(path, owner), limits.RECORDS, path, "labels"))
        if not given:
            raise InputError(f"{path}: no stage is filled in. The stages are {', '.join(STAGES)}.")
        for label in given:
            earlier = labels.setdefault((label.turn, label.labeller), label)
            if earlier.stage != label.stage:
                raise InputError(
                    f"{label.place}: the same labeller gave this turn another stage in {earlier.place}."
                )
    return list(labels.values())


def _labels_in(path: Path, owner: str) -> Iterator[GivenLabel]:
    header, records = _read_table(path)
    labellers = _label_columns(header, records, owner)
    if not labellers:
        raise InputError(f"{path}: no column of labels; name it stage, or stage_NAME for each labeller.")
    for place, cells in records:
        for column, labeller in labellers.items():
            if not (stage := _folded(cells[column])):
                continue
            if stage not in STAGES:
                raise InputError(
                    f"{place}: the label in column {column + 1} is not one of {', '.join(STAGES)}.",
                    f"It reads: {cells[column][:60]}",
                )
            yield GivenLabel(
                _turn_name(dict(zip(header, cells, strict=False)), place), labeller, stage, place
            )


def _label_columns(header: list[str], records: list[Record], owner: str) -> dict[int, str]:
    labellers: dict[int, str] = {}
    for column, title in enumerate(header):
        filled = [stage for _, cells in records if (stage := _folded(cells[column]))]
        holds_stages = 2 * sum(stage in STAGES for stage in filled) > len(filled)
        if title not in _NOT_LABELS and (holds_stages or re.match(r"stage($|[_\d])", title)):
            name = re.sub(r"^stage_?(?!_?\d)", "", title) or owner
            labellers[column] = f"{name}, column {column + 1}" if name in labellers.values() else name
    return labellers


def _turn_name(row: dict[str, str], place: str) -> TurnName:
    if "row_id" in row:
        return _folded(row["row_id"])
    number = re.fullmatch(r"0*([1-9]\d{0,8})([.,]0*)?", _folded(row["customer_turn"]))
    if not number:
        raise InputError(f"{place}: customer_turn must be a whole number, counted from 1.")
    return row["conversation_id"].strip(), int(number[1])


def _read_table(path: Path) -> tuple[list[str], list[Record]]:
    rows = csv_records(str(path), _lines(path), lambda cell: _title(cell) in _NOT_LABELS)
    records = (
        (f"{path}, line {line}{'' if row == line else f' (spreadsheet row {row})'}", cells)
        for row, (line, cells) in enumerate(limits.at_most(rows, limits.SHEET_ROWS, path, "rows"), 1)
        if cells
    )
    header = list(map(_title, next(records, ("", []))[1]))
    limits.verify_width(str(path), len(header))
    if "row_id" not in header and not {"conversation_id", "customer_turn"} <= set(header):
        raise InputError(
            f"{path}, line 1: expected the row_id column of an exported sheet, "
            "or the columns conversation_id, customer_turn and stage."
        )
    filled = limits.at_most(records, limits.RECORDS, path, "rows")
    # Spreadsheets leave out empty cells at the end of a row.
    return header, [(place, cells + [""] * (len(header) - len(cells))) for place, cells in filled]


def _title(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", _folded(cell))


def _lines(path: Path) -> Iterator[str]:
    document = Document(str(path), path)
    try:
        document.verify_size()
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if document.start().startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path}: this is a workbook; save it as CSV.")
    # The turns' text is not read back, so a damaged character in it does no harm.
    return document.lines(errors="replace")


def _folded(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().casefold()
