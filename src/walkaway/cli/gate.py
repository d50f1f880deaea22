"""Turn verdicts into an exit status, for a build that should stop on them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from walkaway.workflows.audit.audit_result import AuditResult


def gated_verdicts(result: "AuditResult") -> list[str]:
    """A swap is judged by its comparison: the incumbent's own failure is no reason to stop it."""
    if result.swap:
        return [result.swap.verdict]
    # Outcome-informed simulators have no verdict, and alone they must not open the gate.
    return [found.verdict for found in result.simulators.values() if found.verdict] or ["inconclusive"]


def close_gate(verdicts: Iterable[str]) -> None:
    found = set(verdicts)
    if found & {"fail", "worse"}:
        raise typer.Exit(3)
    if "inconclusive" in found:
        raise typer.Exit(4)
