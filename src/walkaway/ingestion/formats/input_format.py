"""What an input format is, and the file as a format sees it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from walkaway.core.errors import InputError
from walkaway.core.settings.sources import Source
from walkaway.ingestion.document import Document
from walkaway.ingestion.rows import RECORDS_LOOKED_AT, IsKnown, NativeLines, Records, Table, as_records


@dataclass(kw_only=True)
class Export(Document):
    """A file with its settings. If a general format such as CSV or JSON can read it, it also has records."""

    source: Source
    is_known: IsKnown
    read_table: Callable[["Export"], Table]

    def table(self) -> Table:
        return self.read_table(self)

    def records(self) -> Records:
        """Each row or JSON value, after the number of its line."""
        table = self.table()
        return table.nested_records or as_records(self, table)

    @property
    def columns(self) -> list[str]:
        return self._preview[0]

    @property
    def first_records(self) -> list[dict[str, Any]]:
        return self._preview[1]

    @cached_property
    def _preview(self) -> tuple[list[str], list[dict[str, Any]]]:
        header: list[str] = []
        objects: list[dict[str, Any]] = []
        # Some format may still know the file. If none does, reading it raises this error again.
        with suppress(InputError):
            header = (table := self.table()).header
            opening = islice(table.nested_records or as_records(self, table), RECORDS_LOOKED_AT)
            objects.extend(record for _, record in opening if isinstance(record, dict))
        return header, objects


@dataclass(frozen=True)
class InputFormat:
    """A kind of file that walkaway can read. docs/input.md shows how to write one."""

    name: str
    recognise: Callable[[Export], bool]
    read: Callable[[Export], Iterable[Mapping[str, Any]] | Table | NativeLines]
    """Yields one dict for each message, payment or profile, or returns the rows already in batches."""
    kinds: Sequence[str] = ("logs",)
    """The inputs that it can be: logs, payments or profiles. With none it is general, and gives any table."""
    suffixes: Sequence[str] = ()
    """Where a folder is named, its files with these endings are read."""
    columns: Sequence[str] = ()
    """Names that help to find its header row below a title."""
    last_bytes: bytes = rb"\n\x00?\Z"
    """A pattern for the end of a whole file. `nightly` waits for a new, unreadable file that lacks it."""
