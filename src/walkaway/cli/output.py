"""What a command prints, and its exit status.

Under `--json`, standard output holds one JSON object, and all else goes to standard error.
"""

import json
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, TypeVar

import typer

from walkaway.cli.progress_display import showing_progress
from walkaway.core.progress import Progress
from walkaway.report.terminal import open_console, plain, print_blocks

if TYPE_CHECKING:
    from walkaway.core.settings.root import Settings
    from walkaway.engine.audit.audit_result import AuditResult

Result = TypeVar("Result")


def say(line: str, stderr: bool = True, style: str = "") -> None:
    open_console(stderr).print(plain(line, style), soft_wrap=True)


def print_json(fields: dict[str, Any]) -> None:
    print(json.dumps(fields, indent=1, allow_nan=False))


def show(result: Any, is_json: bool, settings: "Settings | None" = None, **more_json: str) -> None:
    from walkaway.core.serialization import as_json
    from walkaway.report.contents import terminal_blocks

    print_blocks(terminal_blocks(result, settings), stderr=is_json)
    if is_json:
        print_json({**as_json(result), **more_json})


def run_and_show(
    work: Callable[[Progress], Result], is_json: bool, settings: "Settings | None" = None, **more_json: str
) -> Result:
    with showing_progress() as progress:
        result = work(progress)
    show(result, is_json, settings, **more_json)
    return result


def gate_audit(result: "AuditResult", is_gated: bool) -> None:
    """A swap is judged by its comparison: the incumbent's own failure is no reason to stop it."""
    if is_gated and result.swap:
        close_gate([result.swap.verdict])
    elif is_gated:
        # Outcome-informed simulators have no verdict, and alone they must not open the gate.
        verdicts = [simulator.verdict for simulator in result.simulators.values() if simulator.verdict]
        close_gate(verdicts or ["inconclusive"])


def close_gate(verdicts: Collection[str]) -> None:
    """Turn verdicts into an exit status, for a build that should stop on them."""
    if "fail" in verdicts or "worse" in verdicts:
        raise typer.Exit(3)
    if "inconclusive" in verdicts:
        raise typer.Exit(4)
