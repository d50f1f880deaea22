"""Turn verdicts into an exit status, for a build that should stop on them."""

from collections.abc import Iterable

import typer


def close_gate(verdicts: Iterable[str]) -> None:
    found = set(verdicts)
    if found & {"fail", "worse"}:
        raise typer.Exit(3)
    if "inconclusive" in found:
        raise typer.Exit(4)
