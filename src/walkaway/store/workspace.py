"""The folder that holds all state, and the lock that admits one run at a time."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from walkaway.core.clock import now, show_time
from walkaway.core.errors import InputError

STORE_FILE = "walkaway.duckdb"
_COPY_FOLDER = "dry-run"


def create_workspace(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # It holds customers' text. A folder that the user shares with other files keeps its own mode.
        if not any(folder.iterdir()):
            folder.chmod(0o700)
            (folder / ".gitignore").write_text("*\n")
    except OSError as error:
        raise InputError(f"{folder}: cannot be used as the workspace: {error.strerror}") from None
    return folder


@contextmanager
def hold_workspace(folder: Path, command: str, say: Callable[[str], None]) -> Iterator[None]:
    """DuckDB admits one process, so a second run waits here and says for whom."""
    lock = FileLock(create_workspace(folder) / "lock", thread_local=False)
    holder = folder / "lock.holder"
    try:
        lock.acquire(timeout=0.2)
    except Timeout:
        who = "another run"
        with suppress(OSError):
            who = holder.read_text(encoding="utf-8") or who
        say(f"Waiting for {who}, which is using this workspace.")
        lock.acquire()
    try:
        write_whole(holder, f"`walkaway {command}` (process {os.getpid()}, since {show_time(now())})")
        shutil.rmtree(folder / _COPY_FOLDER, ignore_errors=True)  # left by a dry run that was killed
        yield
    finally:
        holder.unlink(missing_ok=True)
        lock.release()


def is_held(folder: Path) -> bool:
    try:
        with FileLock(folder / "lock", timeout=0):
            return False
    except Timeout:
        return True


@contextmanager
def copy_of_workspace(folder: Path, say: Callable[[str], None]) -> Iterator[Path]:
    """A throwaway workspace with this one's store. It lies inside it, since it holds customers' text."""
    if not (folder / STORE_FILE).exists():
        with tempfile.TemporaryDirectory() as empty:
            yield Path(empty)
        return
    with hold_workspace(folder, "--dry-run", say):
        copy = folder / _COPY_FOLDER
        copy.mkdir(mode=0o700)
        try:
            for name in (STORE_FILE, f"{STORE_FILE}.wal", "customer.secret"):
                with suppress(FileNotFoundError):
                    shutil.copy(folder / name, copy)
            yield copy
        finally:
            shutil.rmtree(copy)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft to write. Readers see the old file or the whole new one. Only the owner may read it."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.touch(mode=0o600)
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
