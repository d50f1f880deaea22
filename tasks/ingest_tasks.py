"""Tasks that load and cut the logs."""

from walkaway.ingestion import counts, loader, truncation
from walkaway.store.snapshot import refresh_snapshot
from walkaway.tasks.step import announce, step, working
from walkaway.workflows import erasure


@step("load logs and payments")
def load_inputs(scope: loader.Scope) -> None:
    with working() as (context, store):
        load = loader.load_inputs(store, context.job, scope)
    context.notes += load.notes
    files = len(load.read)
    announce(f"Read {files:,} new or changed {'file' if files == 1 else 'files'}.")


@step("erase what is due")
def erase_what_is_due() -> None:
    with working() as (context, store):
        aged = erasure.erase_what_is_due(store, context.job)
    if aged:
        announce(f"Erased {aged:,} conversations that were past the retention period.")


@step("cut at the first payment")
def truncate() -> None:
    with working() as (context, store):
        truncation.truncate(store, context.job)


@step("count conversations")
def count_conversations() -> counts.IngestResult:
    with working() as (context, store):
        result = counts.account(store, context.job)
    result.notes.extend(context.notes)
    tally = result.conversations
    announce(
        f"{tally.read:,} conversations: {tally.buyers:,} buyers, {tally.non_buyers:,} non-buyers, "
        f"{tally.pending:,} pending, {tally.excluded:,} excluded."
    )
    return result


@step("publish the snapshot")
def publish_snapshot() -> None:
    with working() as (context, store):
        refresh_snapshot(store, context.job, context.progress)
