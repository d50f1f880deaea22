"""Tasks that load and cut the logs."""

from dataclasses import replace

from walkaway.engine import erasure
from walkaway.engine.context import RunContext
from walkaway.ingestion import loader, truncation
from walkaway.ingestion.counts import IngestResult, account
from walkaway.report.outcome_wording import OutcomeWording
from walkaway.report.page import write_report
from walkaway.store.snapshot import refresh_snapshot
from walkaway.tasks.step import announce, step


@step("load logs and payments")
def load_inputs(context: RunContext, scope: loader.Scope) -> list[str]:
    """Returns notes on the files."""
    load = loader.load_inputs(context.store, context.job, scope)
    files = len(load.read)
    announce(f"Read {files:,} new or changed {'file' if files == 1 else 'files'}.")
    return load.notes


@step("erase what is due")
def erase_what_is_due(context: RunContext) -> None:
    aged = erasure.erase_what_is_due(context.store, context.job)
    erasure.clean_files(context.store, context.job, write_report)
    if aged:
        announce(f"Erased {aged:,} conversations that were past the retention period.")


@step("cut at the first payment")
def truncate(context: RunContext) -> None:
    truncation.truncate(context.store, context.job)


@step("count conversations")
def count_conversations(context: RunContext, notes: list[str]) -> IngestResult:
    logs = account(context.store, context.job)
    counts = logs.conversations
    line = (
        f"{counts.read:,} conversations: {counts.buyers:,} buyers, {counts.non_buyers:,} non-buyers, "
        f"{counts.pending:,} pending, {counts.excluded:,} excluded."
    )
    wording = OutcomeWording.of(logs, context.settings)
    announce(wording.sentence(line) if wording else line)
    return replace(logs, notes=[*notes, *logs.notes])


@step("publish the snapshot")
def publish_snapshot(context: RunContext) -> None:
    refresh_snapshot(context.store, context.job, context.progress)
