"""A file to read: its bytes, unpacked if need be, and its lines in whatever encoding it was saved."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path, PurePosixPath
from typing import BinaryIO, cast

import chardet

from walkaway.core import limits
from walkaway.core.errors import InputError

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
    def text(self, errors: str = "strict") -> Iterator[io.TextIOWrapper]:
        """Line endings are kept, as the csv module wants them."""
        encoding, bad_line = self._decoding
        if bad_line and errors == "strict":
            raise InputError(
                f"{self}, line {bad_line}: not {encoding.removesuffix('-sig')} text. Save the file as UTF-8, "
                'or name its encoding in the settings, such as encoding = "cp1250".'
            )
        with self.open() as stream:
            yield io.TextIOWrapper(stream, encoding, errors, newline="")

    def verify_size(self) -> None:
        """For a file that is to be held in memory."""
        for size in accumulate(map(len, self._chunks())):
            limits.verify_size(self, size, limits.FILE_BYTES)

    def lines(self, errors: str = "strict") -> Iterator[str]:
        with self.text(errors) as text:
            for number, line in enumerate(iter(partial(text.readline, limits.LINE_BYTES + 3), ""), 1):
                if limits.is_too_long(line):
                    raise InputError(f"{self}, line {number}: longer than the limit of {limits.LINE_SIZE}")
                yield line

    @contextmanager
    def read_as(self, form: str) -> Iterator[None]:
        """A damaged file can fail anywhere in a library's readers, with any class of error."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{self}: not a readable {form}", f"{type(error).__name__}: {error}") from None

    @property
    def encoding(self) -> str:
        return self._decoding[0]

    @cached_property
    def _decoding(self) -> tuple[str, int | None]:
        """A byte order mark comes first, then the settings, then UTF-8, then chardet's choice of code page.

        Also gives the first line that does not decode, so that no line can fail once reading has begun.
        """
        known = _detect(self.start(256), _SELF_EVIDENT) or self.stated_encoding
        encoding = known if known and codecs.lookup(known).name != "utf-8" else "utf-8-sig"
        bad_line = self._undecodable_line(encoding)
        if bad_line and not known and (code_page := self._code_page()):
            return code_page, self._undecodable_line(code_page)
        return encoding, bad_line

    def _chunks(self) -> Iterator[bytes]:
        size = 0
        with self.open() as stream:
            while chunk := stream.read(_CHUNK):
                limits.verify_unpacked(self.name, self.local, size := size + len(chunk))
                yield chunk

    def _undecodable_line(self, encoding: str) -> int | None:
        decoder, line = codecs.getincrementaldecoder(encoding)(), 1
        try:
            for chunk in self._chunks():
                line += decoder.decode(chunk).count("\n")
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            return line + error.object[: error.start].count(b"\n")
        except UnicodeError:
            return line
        return None

    def _code_page(self) -> str | None:
        """chardet reads only a file's start, so the long stretches that would tell it nothing are left out."""
        sample = b""
        for chunk in self._chunks():
            sample += _LONG_ASCII.sub(rb"\1\2", chunk)
            if len(sample) > chardet.DEFAULT_MAX_BYTES:
                break
        # After one bad byte in UTF-8 chardet names a code page, which would garble every other accent.
        text = sample.decode("utf-8", "replace")
        is_damaged_utf8 = len(text) - len(text.encode("ascii", "ignore")) >= 2 * text.count("\ufffd")
        return None if is_damaged_utf8 else _detect(sample, _CODE_PAGES)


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
