"""A workspace has one Prefect database, so one server at a time. Prefect has no such lock."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from walkaway.core.defaults import PASSWORD_VARIABLE
from walkaway.store.workspace import write_whole

PASSWORD_FILE = "server.password"
_ADDRESS_FILE = "server.address"


@contextmanager
def claim_server(home: Path, say: Callable[[str], None]) -> Iterator[str | None]:
    """Yields the API address of a running `walkaway serve`, or None once the caller may start a server."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(home / "server.lock", thread_local=False)
    for attempt in count():
        with suppress(Timeout):
            lock.acquire(timeout=0.2)
            break
        if address := served_address(home):
            yield address
            return
        if attempt == 0:
            say("Waiting for another command, which has started this workspace's Prefect server.")
    try:
        (home / _ADDRESS_FILE).unlink(missing_ok=True)  # a killed server leaves it behind
        yield None
    finally:
        lock.release()


@contextmanager
def offering(home: Path, address: str) -> Iterator[None]:
    """Tell other commands to report to this server."""
    write_whole(home / _ADDRESS_FILE, address)
    try:
        yield
    finally:
        (home / _ADDRESS_FILE).unlink(missing_ok=True)


def served_address(home: Path) -> str | None:
    try:
        return (home / _ADDRESS_FILE).read_text(encoding="utf-8")
    except FileNotFoundError:
        return None


def server_password(home: Path) -> str:
    """That of `walkaway serve`: the environment's, else the one that it made, else empty."""
    path = home / PASSWORD_FILE
    return os.environ.get(PASSWORD_VARIABLE) or (path.read_text("utf-8").strip() if path.exists() else "")
