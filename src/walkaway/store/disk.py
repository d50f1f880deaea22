"""Tell a full disk from other failures. DuckDB reports one under several classes, depending on when it strikes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from walkaway.core.errors import RunError

_NO_ROOM = re.compile(r"no space left|not enough space|file too large|disk quota exceeded", re.IGNORECASE)


def full_disk(error: BaseException) -> RunError | None:
    """The error to show, if a full disk lies behind this one."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, OSError | duckdb.Error) and _NO_ROOM.search(str(cause)):
            return RunError(
                "A file could not be written: the disk is full, or a limit on its use was reached. "
                "Free some space, leaving the workspace's .wal file alone, and run the same command again. "
                "It resumes from the answers already stored.",
                str(cause),
            )
        cause = cause.__context__
    return None


@contextmanager
def explaining_full_disk() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if explained := full_disk(error):
            raise explained from None
        raise
