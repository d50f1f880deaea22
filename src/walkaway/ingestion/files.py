"""Find input files, here or on object storage, and tell when they change."""

import glob
import gzip
import hashlib
import re
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property, partial
from pathlib import Path, PurePath
from typing import Any

from walkaway.core.clock import from_epoch, now, parse_time
from walkaway.core.errors import InputError
from walkaway.core.limits import most_unpacked
from walkaway.ingestion.document import Document
from walkaway.ingestion.formats.text_chats import is_text_chat
from walkaway.ingestion.reader import formats_for

_TIME_TO_WRITE = timedelta(hours=12)
_CLOCK = re.compile(r"\d:\d\d")


@dataclass(frozen=True)
class InputFile:
    name: str  # its path or address
    stamp: str  # starts with its size, and changes whenever it may have
    written_at: datetime
    fetch: Callable[[], Path]

    @cached_property
    def local(self) -> Path:
        """A remote file is downloaded on first use, so an unchanged one never is."""
        return self.fetch()

    def content_hash(self) -> str:
        with self.local.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    @staticmethod
    def size_in(stamp: str) -> int:
        return int(stamp.partition(":")[0])

    def hashes_of_beginnings(self, sizes: set[int]) -> set[str]:
        """The content hash that the file would have had at each of these sizes."""
        hasher, hashes = hashlib.sha256(), set()
        with self.local.open("rb") as stream:
            for size in sorted(size for size in sizes if size <= self.size_in(self.stamp)):
                while chunk := stream.read(min(2**20, size - stream.tell())):
                    hasher.update(chunk)
                hashes.add(hasher.hexdigest())
        return hashes

    def looks_half_written(self) -> bool:
        """A log that was written lately, and does not end as a whole file of its kind does."""
        with self.local.open("rb") as stream:
            start = stream.read(2)
            stream.seek(max(0, self.size_in(self.stamp) - 22))
            ending = stream.read()
        if start == b"\x1f\x8b":
            is_whole = _is_whole_gzip(self.local)
        else:
            is_whole = any(
                re.search(entry.last_bytes, ending, re.DOTALL) for entry in formats_for("logs").values()
            )
        return now() - self.written_at < _TIME_TO_WRITE and not is_whole


def _is_whole_gzip(path: Path) -> bool:
    try:
        with gzip.open(path) as stream:
            stream.seek(most_unpacked(path))
    except EOFError:
        return False
    except (OSError, zlib.error):
        pass  # damaged, which waiting will not mend
    return True


def find_files(
    pattern: str,
    scratch: Path,
    kind: str | None = None,
    may_be_missing: bool = False,
    passed_over: list[str] | None = None,
) -> list[InputFile]:
    """The files that a path, folder, glob or fsspec address stands for. Downloads go to `scratch`.

    The names of a folder's other files are added to `passed_over`.
    """
    suffixes = tuple(suffix.lower() for entry in formats_for(kind).values() for suffix in entry.suffixes)

    def is_data(file: InputFile) -> bool:
        name = file.name.lower().removesuffix(".gz")
        # A folder of exports often holds notes too.
        is_text = kind is not None and name.endswith(".txt")
        return name.endswith(suffixes) or (is_text and _has_times(Document(file.name, file.local)))

    files, is_folder = _find_remote(pattern, scratch) if "://" in pattern else _find_local(pattern)
    if is_folder:
        found, files = files, list(filter(is_data, files))
        if passed_over is not None:
            passed_over += sorted({file.name for file in found} - {file.name for file in files})
    if not files and not may_be_missing:
        if Path(pattern).is_dir():
            raise InputError(f"{pattern}: the folder holds no data file. Those end in {', '.join(suffixes)}.")
        raise InputError(f"{pattern}: no such file. Correct the path, on the machine where walkaway runs.")
    return files


def _has_times(document: Document) -> bool:
    """A text with a time on line after line is an export, even if no format turns out to know it."""
    lines = [line for line in document.opening.splitlines() if line.strip()]
    return is_text_chat(document) or 4 * sum(map(bool, map(_CLOCK.search, lines))) > max(len(lines), 8)


def _is_shown(inside_folder: PurePath) -> bool:
    # Excel keeps a lock file, ~$NAME, beside an open workbook.
    return not any(part.startswith((".", "~$")) for part in inside_folder.parts)


def _find_local(pattern: str) -> tuple[list[InputFile], bool]:
    named = Path(pattern)
    if named.is_file():
        paths = [named]
    elif named.is_dir():
        paths = [path for path in named.rglob("*") if _is_shown(path.relative_to(named))]
    else:
        paths = [Path(match) for match in glob.glob(pattern, recursive=True)]  # noqa: PTH207
    return [local_file(path.resolve()) for path in sorted(paths) if path.is_file()], named.is_dir()


def local_file(path: Path) -> InputFile:
    status = path.stat()
    stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
    return InputFile(str(path), stamp, from_epoch(status.st_mtime), lambda: path)


def _find_remote(address: str, scratch: Path) -> tuple[list[InputFile], bool]:
    import fsspec

    def download(path: str) -> Path:
        with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as copy, _reachable(address):
            system.get_file(path, copy.name)
        return Path(copy.name)

    with _reachable(address):
        system, root = fsspec.core.url_to_fs(address)
        if is_folder := not glob.has_magic(root) and system.isdir(root):
            paths = [path for path in system.find(root) if _is_shown(PurePath(path).relative_to(root))]
        else:
            paths = [path for path in system.glob(root) if system.isfile(path)]
        return [
            InputFile(
                system.unstrip_protocol(path),
                f"{system.size(path)}:{system.ukey(path)}",
                _modified_at(system, path),
                partial(download, path),
            )
            for path in sorted(paths)
        ], is_folder


def _modified_at(system: Any, path: str) -> datetime:
    try:
        return parse_time(str(system.modified(path)))
    except NotImplementedError:
        # Everything is then pending, and the note on that names the setting, rather than a clock being guessed.
        return from_epoch(0)


@contextmanager
def _reachable(address: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(f"{address}: this kind of storage needs another package. {error}") from None
    except Exception as error:  # each storage has error classes of its own
        raise InputError(f"{address}: cannot be read ({type(error).__name__}).", str(error)) from None
