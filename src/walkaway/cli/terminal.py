"""Writing to the terminal. Text from files and models is never read as markup or as control codes."""

import json
import re
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any

from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Table
from rich.text import Text

from walkaway.core.progress import Progress

_CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SECONDS_BETWEEN_LINES = 15
_WIDTH_OF_A_FILE = 120


def plain(text: str, style: str = "") -> Text:
    return Text(_CONTROL_CODES.sub("\ufffd", text), style=style)


def console(stderr: bool = False) -> Console:
    made = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    if not made.is_terminal:
        made.width = _WIDTH_OF_A_FILE
    return made


def complain(message: str, detail: str = "") -> None:
    console(stderr=True).print(plain(f"Error: {message}\n{detail}".strip(), "red"), soft_wrap=True)


def print_json(plain_result: dict[str, Any]) -> None:
    print(json.dumps(plain_result, indent=1, allow_nan=False))


def table(header: Sequence[str], rows: Iterable[Sequence[str]], numeric: bool = True) -> Table:
    made = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for place, title in enumerate(header):
        made.add_column(plain(title), justify="right" if place and numeric else "left", overflow="fold")
    for row in rows:
        made.add_row(*map(plain, row))
    return made


class TerminalProgress(Progress):
    """Bars on a terminal; an occasional line in a log."""

    def __init__(self) -> None:
        self._console = console(stderr=True)
        self.bars = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
            bars.TimeRemainingColumn(elapsed_when_finished=True),
            console=self._console,
            disable=not self._console.is_terminal,
            refresh_per_second=2,
            redirect_stdout=False,
        )
        self._tasks: dict[str, bars.Task] = {}
        self._said_at = time.monotonic()
        self._lock = threading.Lock()

    def say(self, line: str) -> None:
        self._console.print(plain(line, "dim"), soft_wrap=True)

    def begin(self, step: str, total: int) -> None:
        self.bars.add_task(step, total=total)
        self._tasks[step] = self.bars.tasks[-1]

    def advance(self, step: str) -> None:
        with self._lock:
            task = self._tasks[step]
            self.bars.advance(task.id)
            if self.bars.disable and (
                task.finished or time.monotonic() > self._said_at + _SECONDS_BETWEEN_LINES
            ):
                self._said_at = time.monotonic()
                self.say(f"{step}: {task.completed:,.0f} of {task.total:,.0f}")


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """Standard output is kept for the result, whatever a user's callable may print."""
    progress = TerminalProgress()
    with redirect_stdout(sys.stderr):
        if progress.bars.disable:
            yield progress
        else:
            with progress.bars:
                yield progress
