"""Results as the terminal shows them."""

from collections.abc import Sequence

from rich.console import Console

from walkaway.cli.terminal import console, plain, print_json, table
from walkaway.core.serialization import as_json
from walkaway.ingestion.counts import IngestResult
from walkaway.report import swaps, tables, verdict_tables
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.audit.swap_result import Swap

_COLOURS = {"pass": "green", "fail": "red", "inconclusive": "yellow"}
_COLOURS |= {"better": "green", "equivalent": "green", "worse": "red"}


def show_audit(result: AuditResult, is_json: bool, **more_json: str) -> None:
    out = console(stderr=is_json)
    if title := result.provenance["settings"]["report"].get("title"):
        out.print(plain(f"\n{title}", "bold"))
    if result.too_little_data:
        out.print(plain(("Skipped. " if result.nightly else "") + result.too_little_data, "bold"))
    else:
        out.print(table(*tables.headline(result)))
        for name, simulator in result.simulators.items():
            if simulator.criteria:
                out.print(table(*verdict_tables.criteria(name, simulator), numeric=False))
        if result.comparisons and not result.swap:
            out.print(table(*verdict_tables.comparisons(result)))
        for name, simulator in result.simulators.items():
            verdict = plain(f"{name}: {simulator.standing}. ", f"bold {_COLOURS.get(simulator.standing, '')}")
            out.print(verdict + plain(f"{simulator.verdict_reason}\n{simulator.finding}"), end="\n\n")
    for alert in result.nightly.alerts if result.nightly else ():
        out.print(plain(f"Alert: {alert.message}", "bold red"))
    show_notes(out, result.notes)
    out.print(plain(tables.calls_line(result)))
    out.print(plain(f"Report: {result.report}"), soft_wrap=True)
    if result.swap:
        _show_swap(out, result.swap)
    if is_json:
        print_json({**as_json(result), **more_json})


def show_ingest(result: IngestResult, is_json: bool) -> None:
    show_counts(console(stderr=is_json), result)
    if is_json:
        print_json(as_json(result))


def show_counts(out: Console, result: IngestResult) -> None:
    out.print(table(*tables.accounting(result)))
    out.print(plain(tables.message_line(result)))
    show_notes(out, result.notes)


def _show_swap(out: Console, swap: Swap) -> None:
    out.print(table(*swaps.changes(swap), numeric=False))
    out.print(plain(swaps.basis(swap), "dim"), end="\n\n")
    answer = plain(f"{swaps.question(swap)}: {swap.verdict}. ", f"bold {_COLOURS[swap.verdict]}")
    out.print(answer + plain(swap.verdict_reason))
    out.print(plain(swap.how_to_adopt), soft_wrap=not out.is_terminal)


def show_notes(out: Console, notes: Sequence[str]) -> None:
    for note in notes:
        out.print(plain(f"Note: {note}", "yellow"), soft_wrap=not out.is_terminal)
