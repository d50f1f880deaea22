"""Tasks that load and cut the logs."""

from walkaway.erasure import erasing
from walkaway.logs import accounting, loading, truncation
from walkaway.snapshot.publishing import refresh_snapshot
from walkaway.tasks.step import announce, step, working


@step("load logs and payments")
def load_inputs(scope: loading.Scope) -> None:
    with working() as (session, store):
        load = loading.load_inputs(store, session.job, scope)
    session.notes += load.notes
    files = len(load.read)
    announce(f"Read {files:,} new or changed {'file' if files == 1 else 'files'}.")


@step("erase what is due")
def erase_what_is_due() -> None:
    with working() as (session, store):
        aged = erasing.erase_what_is_due(store, session.job)
    if aged:
        announce(f"Erased {aged:,} conversations that were past the retention period.")


@step("cut at the first payment")
def truncate() -> None:
    with working() as (session, store):
        truncation.truncate(store, session.job)


@step("count conversations")
def count_conversations() -> accounting.IngestResult:
    with working() as (session, store):
        result = accounting.account(store, session.job)
    result.notes.extend(session.notes)
    counts = result.conversations
    announce(
        f"{counts.read:,} conversations: {counts.buyers:,} buyers, {counts.non_buyers:,} non-buyers, "
        f"{counts.pending:,} pending, {counts.excluded:,} excluded."
    )
    return result


@step("publish the snapshot")
def publish_snapshot() -> None:
    with working() as (session, store):
        refresh_snapshot(store, session.job, session.progress)
