"""A file to read: its bytes, unpacked if need be, and its lines in whatever encoding it was saved."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import BinaryIO, cast

import chardet

from walkaway.core.errors import InputError
from walkaway.ingestion import limits

_CHUNK = 2**20
_SELF_EVIDENT = ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
# Those that exports come in. Each rarer one that chardet may choose costs right answers on short files.
_CODE_PAGES = [
    *(f"cp{number}" for number in (866, 874, 932, 949, *range(1250, 1259))),
    *("big5", "euc-jp", "gb18030", "iso8859-2", "koi8-r", "koi8-u"),
]
# English with a few accents scores alike in several code pages, so the commonest wins a near tie.
_WEIGHTS = {"cp1252": 1.2}
_LEAST_CONFIDENCE = 0.01  # chardet names a code page even when none fits
_LONG_ASCII = re.compile(rb"([\0-\x7f]{30})[\0-\x7f]+([\0-\x7f]{30})")


@dataclass
class Document:
    name: str  # as the user knows it
    local: Path
    stated_encoding: str | None = None

    def __str__(self) -> str:
        return self.name

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        with self.local.open("rb") as stream:
            try:
                yield (
                    cast(BinaryIO, gzip.GzipFile(fileobj=stream))
                    if stream.peek(2)[:2] == b"\x1f\x8b"
                    else stream
                )
            except (EOFError, zlib.error, gzip.BadGzipFile):
                raise InputError(f"{self}: the gzip file is damaged or cut short") from None

    def start(self, size: int = 4096) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    @property
    def opening(self) -> str:
        """The first few lines' worth of text. It never fails, even on a file that is not text."""
        return self.start().decode(self.encoding, "ignore")

    @contextmanager
    def text(self) -> Iterator[io.TextIOWrapper]:
        """Line endings are kept, as the csv module wants them."""
        if line := self._first_undecodable_line:
            raise InputError(
                f"{self}, line {line}: not {self.encoding.removesuffix('-sig')} text. Save the file as UTF-8, "
                'or name its encoding in the settings, such as encoding = "cp1250".'
            )
        with self.open() as stream:
            yield io.TextIOWrapper(stream, self.encoding, newline="")

    def lines(self) -> Iterator[str]:
        with self.text() as text:
            yield from text

    def chunks(self) -> Iterator[bytes]:
        most, size = limits.most_unpacked(self.local.stat().st_size), 0
        with self.open() as stream:
            while chunk := stream.read(_CHUNK):
                if (size := size + len(chunk)) > most:
                    raise InputError(limits.unpacks_too_far(self.name))
                yield chunk

    @cached_property
    def encoding(self) -> str:
        """A byte order mark comes first, then the settings, then UTF-8, then chardet's choice of code page."""
        encoding = _detect(self.start(256), _SELF_EVIDENT) or self.stated_encoding
        if not encoding and self._first_line_not_utf8:
            sample = self._beyond_ascii()
            encoding = None if _is_damaged_utf8(sample) else _detect(sample, _CODE_PAGES)
        return "utf-8-sig" if not encoding or codecs.lookup(encoding).name == "utf-8" else encoding

    def verify_line_sizes(self) -> None:
        if line := self._first_long_line:
            raise InputError(
                f"{self}, line {line}: longer than the limit of {limits.LINE_BYTES // 2**20} MiB"
            )

    @cached_property
    def _first_long_line(self) -> int | None:
        line, run = 1, 0
        for chunk in self.chunks():
            ends = [end for end in (chunk.find(b"\n"), chunk.find(b"\r")) if end >= 0]
            run += min(ends, default=len(chunk))
            if run > limits.LINE_BYTES:
                return line
            if ends:
                run = len(chunk) - 1 - max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))
            line += chunk.count(b"\n")
        return None

    @cached_property
    def _first_undecodable_line(self) -> int | None:
        """The whole file is decoded before any line is read, so that no later line can fail."""
        return (
            self._first_line_not_utf8
            if self.encoding == "utf-8-sig"
            else self._undecodable_line(self.encoding)
        )

    @cached_property
    def _first_line_not_utf8(self) -> int | None:
        return self._undecodable_line("utf-8")

    def _undecodable_line(self, encoding: str) -> int | None:
        decoder, line = codecs.getincrementaldecoder(encoding)(), 1
        try:
            for chunk in self.chunks():
                line += decoder.decode(chunk).count("\n")
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            return line + error.object[: error.start].count(b"\n")
        except UnicodeError:
            return line
        return None

    def _beyond_ascii(self) -> bytes:
        """chardet reads only a file's start, so the long stretches that would tell it nothing are left out."""
        sample = b""
        for chunk in self.chunks():
            sample += _LONG_ASCII.sub(rb"\1\2", chunk)
            if len(sample) > chardet.DEFAULT_MAX_BYTES:
                break
        return sample


def _detect(sample: bytes, encodings: list[str]) -> str | None:
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        include_encodings=encodings,
        compat_names=False,
        no_match_encoding=None,
        empty_input_encoding=None,
    )
    best = max(guesses, key=lambda guess: guess["confidence"] * _WEIGHTS.get(guess["encoding"] or "", 1))
    return best["encoding"] if best["confidence"] >= _LEAST_CONFIDENCE else None


def _is_damaged_utf8(sample: bytes) -> bool:
    """After one bad byte chardet names a code page, which would garble every other accent in the file."""
    text = sample.decode("utf-8", "replace")
    return len(text) - len(text.encode("ascii", "ignore")) >= 2 * text.count("\ufffd")
