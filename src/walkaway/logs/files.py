"""Find input files, tell when they change, and read their lines."""

import glob
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from walkaway.clock import from_epoch
from walkaway.errors import InputError

_DATA_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet"}


@dataclass(frozen=True)
class InputFile:
    path: Path
    stamp: str
    written_at: datetime

    def content_hash(self) -> str:
        with self.path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()


def find_files(pattern: str) -> list[InputFile]:
    """The files that a path, folder or glob stands for."""
    named = Path(pattern)
    if named.is_file():
        paths = [named]
    elif named.is_dir():
        paths = [
            path
            for path in named.rglob("*")
            if path.suffix.lower() in _DATA_SUFFIXES
            and not any(part.startswith(".") for part in path.relative_to(named).parts)
        ]
    else:
        paths = [Path(match) for match in glob.glob(pattern, recursive=True)]  # noqa: PTH207
    found = [_describe(path.resolve()) for path in sorted(paths) if path.is_file()]
    if not found:
        raise InputError(
            f"{pattern}: {'the folder holds no data file' if named.is_dir() else 'no such file'}"
        )
    return found


def _describe(path: Path) -> InputFile:
    status = path.stat()
    stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
    return InputFile(path, stamp, from_epoch(status.st_mtime))


def read_lines(path: Path) -> Iterator[str]:
    """Lines with their endings, as the csv module wants them."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as stream:
            yield from stream
    except UnicodeDecodeError:
        raise InputError(
            f"{path}, line {_first_undecodable_line(path)}: not UTF-8 text; save it as UTF-8"
        ) from None


def _first_undecodable_line(path: Path) -> int:
    with path.open(encoding="utf-8", errors="replace") as stream:
        return next((number for number, line in enumerate(stream, 1) if "\ufffd" in line), 1)
