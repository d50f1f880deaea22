"""Sizes far above real use. Input past them is refused before it can fill memory."""

import re
from pathlib import Path

from walkaway.core.errors import InputError

LINE_BYTES = 32 * 2**20  # also of one JSON record or CSV row
LINE_SIZE = "32 MiB"
MESSAGE_CHARACTERS = 1_000_000
PROFILE_CHARACTERS = 100_000  # of all of its values together
ID_CHARACTERS = 1000
NESTING = 100
COLUMNS = 5000
SHEET_ROWS = 2**20  # Excel's own limit
_UNPACKED_FLOOR = 64 * 2**20
_UNPACKED_RATIO = 200

_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_BRACKET = re.compile(r"[\[\]{}]")


def most_unpacked(packed: Path) -> int:
    return max(_UNPACKED_FLOOR, _UNPACKED_RATIO * packed.stat().st_size)


def verify_unpacked(name: str, packed: Path, size: int) -> None:
    if size > most_unpacked(packed):
        raise InputError(
            f"{name}: unpacks to over {_UNPACKED_RATIO} times its size, which is past the limit. Unpack it yourself."
        )


class CellRoom:
    """Of a Parquet file or workbook. It stores a repeated value once, so it may well unpack further than gzip."""

    def __init__(self, name: str, packed: Path) -> None:
        self.name, self.left = name, 5 * most_unpacked(packed)

    def take(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise InputError(
                f"{self.name}: its cells unpack to over {5 * _UNPACKED_RATIO:,} times its size, which is past the "
                "limit. Export fewer columns."
            )


def is_too_long(line: str) -> bool:
    return len(line) > LINE_BYTES // 4 and len(line.rstrip("\r\n").encode()) > LINE_BYTES


def verify_width(name: str, columns: int) -> None:
    if columns > COLUMNS:
        raise InputError(
            f"{name}: has more columns than the limit of {COLUMNS:,}. Export only those that you need."
        )


def is_too_deep(text: str) -> bool:
    if text.count("[") + text.count("{") <= NESTING:
        return False
    depth = 0
    for bracket in _BRACKET.finditer(_STRING.sub("", text)):
        depth += 1 if bracket[0] in "[{" else -1
        if depth > NESTING:
            return True
    return False
