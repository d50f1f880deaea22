"""Turn verdicts into an exit status, for a build that should stop on them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from walkaway.results import AuditResult


def gated_verdicts(result: "AuditResult") -> list[str]:
    """A swap is judged by its comparison: the incumbent's own failure is no reason to stop it."""
    return [result.swap.verdict] if result.swap else [found.verdict for found in result.simulators.values()]


def close_gate(verdicts: Iterable[str]) -> None:
    found = set(verdicts)
    if found & {"fail", "worse"}:
        raise typer.Exit(3)
    if "inconclusive" in found:
        raise typer.Exit(4)
