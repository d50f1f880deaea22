"""Turn verdicts into an exit status, for a build that should stop on them."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from walkaway.workflows.audit.audit_result import AuditResult


def gate_audit(result: "AuditResult", is_gated: bool) -> None:
    """A swap is judged by its comparison: the incumbent's own failure is no reason to stop it."""
    if is_gated and result.swap:
        close_gate([result.swap.verdict])
    elif is_gated:
        # Outcome-informed simulators have no verdict, and alone they must not open the gate.
        verdicts = [simulator.verdict for simulator in result.simulators.values() if simulator.verdict]
        close_gate(verdicts or ["inconclusive"])


def close_gate(verdicts: Collection[str]) -> None:
    if "fail" in verdicts or "worse" in verdicts:
        raise typer.Exit(3)
    if "inconclusive" in verdicts:
        raise typer.Exit(4)
