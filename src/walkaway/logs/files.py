"""Find input files, tell when they change, and read their lines."""

import glob
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from walkaway.clock import from_epoch, now
from walkaway.errors import InputError

_DATA_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet"}
_TIME_TO_WRITE = timedelta(hours=12)


@dataclass(frozen=True)
class InputFile:
    path: Path
    stamp: str
    written_at: datetime

    def content_hash(self) -> str:
        with self.path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    @staticmethod
    def size_in(stamp: str) -> int:
        return int(stamp.partition(":")[0])

    def hashes_of_beginnings(self, sizes: set[int]) -> set[str]:
        """The content hash that the file would have had at each of these sizes."""
        hasher, hashes = hashlib.sha256(), set()
        with self.path.open("rb") as stream:
            for size in sorted(size for size in sizes if size <= self.size_in(self.stamp)):
                while chunk := stream.read(min(2**20, size - stream.tell())):
                    hasher.update(chunk)
                hashes.add(hasher.hexdigest())
        return hashes

    def looks_half_written(self) -> bool:
        """It was written lately, and ends neither as a line nor as a Parquet file does."""
        with self.path.open("rb") as stream:
            stream.seek(max(0, self.size_in(self.stamp) - 4))
            ending = stream.read()
        return now() - self.written_at < _TIME_TO_WRITE and not ending.endswith((b"\n", b"\n\x00", b"PAR1"))


def find_files(pattern: str, may_be_missing: bool = False) -> list[InputFile]:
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
    if not found and not may_be_missing:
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
