"""Sizes far above real use. Input past them is refused before it can fill memory."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from walkaway.core.errors import InputError

LINE_BYTES = 32 * 2**20  # also of one JSON record or CSV row
LINE_SIZE = "32 MiB"
MESSAGE_CHARACTERS = 1_000_000
PROFILE_CHARACTERS = 100_000  # of all of its values together
ID_CHARACTERS = 1000
NESTING = 100
COLUMNS = 5000
SHEET_ROWS = 2**20  # Excel's own limit
# Of inputs that are held in memory whole, as logs are not.
FILE_BYTES = 256 * 2**20
TYPED_FILE_BYTES = 8 * 2**20  # TOML and templates, whose parsers are slow
RECORDS = 100_000
_UNPACKED_FLOOR = 64 * 2**20
_UNPACKED_RATIO = 200

_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_BRACKET = re.compile(r"[\[\]{}]")

Item = TypeVar("Item")


def at_most(items: Iterable[Item], most: int, name: object, kind: str) -> Iterator[Item]:
    """Refuses at the first one too many, so that the rest are never read."""
    for count, item in enumerate(items, 1):
        if count > most:
            raise InputError(f"{name}: more {kind} than the limit of {most:,}.")
        yield item


def verify_size(name: object, size: int, most: int) -> None:
    if size > most:
        raise InputError(f"{name}: larger than the limit of {most / 2**20:g} MiB.")


def read_bytes(path: Path, most: int) -> bytes:
    with path.open("rb") as stream:
        verify_size(path, len(content := stream.read(most + 1)), most)
    return content


def verify_lengths(place: object, texts: Iterable[str], ids: Iterable[str | None] = ()) -> None:
    for kind, values, most in (("a text", texts, MESSAGE_CHARACTERS), ("an id or name", ids, ID_CHARACTERS)):
        if any(len(value or "") > most for value in values):
            raise InputError(f"{place}: {kind} is longer than the limit of {most:,} characters.")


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
