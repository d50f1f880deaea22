"""What a command prints. Under `--json`, standard output holds one JSON object, and all else goes to standard error."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from walkaway.cli.progress_display import showing_progress
from walkaway.core.progress import Progress
from walkaway.report.terminal import open_console, plain, print_blocks

Result = TypeVar("Result")


def say(line: str, stderr: bool = True, style: str = "") -> None:
    open_console(stderr).print(plain(line, style), soft_wrap=True)


def print_json(fields: dict[str, Any]) -> None:
    print(json.dumps(fields, indent=1, allow_nan=False))


def show(result: Any, is_json: bool, **more_json: str) -> None:
    from walkaway.core.serialization import as_json
    from walkaway.report.contents import terminal_blocks

    print_blocks(terminal_blocks(result), stderr=is_json)
    if is_json:
        print_json({**as_json(result), **more_json})


def run_and_show(work: Callable[[Progress], Result], is_json: bool, **more_json: str) -> Result:
    with showing_progress() as progress:
        result = work(progress)
    show(result, is_json, **more_json)
    return result
