"""What a command prints. Under `--json`, standard output holds one JSON object, and all else goes to standard error."""

import json
from typing import TYPE_CHECKING, Any

from walkaway.report.terminal import open_console, plain, print_blocks

if TYPE_CHECKING:
    from walkaway.core.settings.root import Settings
    from walkaway.report.layout import Layout


def say(line: str, stderr: bool = True, style: str = "") -> None:
    open_console(stderr).print(plain(line, style), soft_wrap=True)


def print_json(fields: dict[str, Any]) -> None:
    print(json.dumps(fields, indent=1, allow_nan=False))


def show(
    layout: "Layout", result: Any, is_json: bool, settings: "Settings | None" = None, **more_json: str
) -> None:
    from walkaway.core.serialization import as_json

    print_blocks(layout.terminal(result, settings), stderr=is_json)
    if is_json:
        print_json({**as_json(result), **more_json})
