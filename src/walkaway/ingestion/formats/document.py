"""A file to read: its bytes, unpacked if need be, and its lines in whatever encoding it was saved."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import BinaryIO, cast

from walkaway.core.errors import InputError
from walkaway.ingestion.formats import limits
from walkaway.ingestion.formats.encodings import encoding_by_signature, guess_encoding

_CHUNK = 2**20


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

    @contextmanager
    def text(self) -> Iterator[io.TextIOWrapper]:
        """Line endings are kept, as the csv module wants them."""
        encoding = self.encoding
        with self.open() as stream:
            yield io.TextIOWrapper(stream, encoding, newline="")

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
        """The whole file is decoded once here, so that no later line can fail or turn out garbled."""
        known = encoding_by_signature(self.start()) or self.stated_encoding
        encoding = "utf-8-sig" if known is None or codecs.lookup(known).name == "utf-8" else known
        line = self._first_undecodable_line(encoding)
        if line and not known and (guess := guess_encoding(self._beyond_ascii())):
            encoding, line = guess, self._first_undecodable_line(guess)
        if line:
            raise InputError(
                f"{self}, line {line}: not {encoding.removesuffix('-sig')} text. Save the file as UTF-8, or name "
                'its encoding in the settings, such as encoding = "cp1250".'
            )
        return encoding

    def verify_line_sizes(self) -> None:
        line, run = 1, 0
        for chunk in self.chunks():
            end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))
            run = run + len(chunk) if end < 0 else len(chunk) - end
            if run > limits.LINE_BYTES:
                raise InputError(
                    f"{self}, line {line}: longer than the limit of {limits.LINE_BYTES // 2**20} MiB"
                )
            line += chunk.count(b"\n")

    def _first_undecodable_line(self, encoding: str) -> int | None:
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
        """A sample of the whole lines that can tell encodings apart."""
        sample, rest = b"", b""
        for chunk in self.chunks():
            *lines, rest = (rest + chunk).replace(b"\r", b"\n").split(b"\n")
            sample += b"".join(line + b"\n" for line in lines if not line.isascii())
            if len(sample) + len(rest) > _CHUNK:
                return sample or rest[: rest.rfind(b'"') + 1]
        return sample + rest
