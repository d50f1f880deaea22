import os
import subprocess
import sys
from datetime import timedelta
from pathlib import Path
from unittest import mock

import duckdb
import pyarrow.parquet as pq
import pytest

from tests.builders import at, chat, loaded
from walkaway.core.errors import InputError
from walkaway.ingestion.counts import account
from walkaway.store.snapshot import publish_snapshot, refresh_snapshot
from walkaway.store.snapshot_views import open_views

WORKSPACE = Path("workspace")
CHATS = [chat(f"c{day}", day=day, customer_id=f"u{day}@example.com") for day in range(3)]
PAID = [{"conversation_id": "c0", "paid_at": at(60)}]
PAID_LATE = [*PAID, {"conversation_id": "c1", "paid_at": at(60, 1)}]
BUYERS = "select list(conversation_id order by conversation_id) from conversations where is_buyer"


def publish(chats=CHATS, payments=PAID):
    with loaded(chats, payments) as context:
        publish_snapshot(context.store, context.job)


def parts():
    return {path: path.stat().st_ino for path in WORKSPACE.glob("snapshot/parts/*/*")}


def test_another_process_reads_it_while_the_store_is_held_and_after_a_move():
    reader = f"import duckdb; duckdb.execute(open('views.sql').read()); print(duckdb.execute({BUYERS!r}).fetchone())"
    with loaded(CHATS, PAID) as context:
        publish_snapshot(context.store, context.job)
        ran = subprocess.run(
            [sys.executable, "-c", reader], cwd=WORKSPACE / "snapshot", capture_output=True, text=True
        )
    assert ran.stdout == "(['c0'],)\n", ran.stderr
    moved = WORKSPACE.rename("it's moved, here").resolve()
    assert open_views(moved).execute(BUYERS).fetchone() == (["c0"],)
    assert open_views(moved).execute("select count(delta.low) from results").fetchone() == (0,)


def test_only_changed_days_are_written_and_an_open_reader_keeps_its_state():
    publish()
    first, reader = parts(), open_views(WORKSPACE)
    publish()
    assert parts() == first

    publish([*CHATS, chat("c3", day=3)], PAID_LATE)
    written = parts().items() - first.items()
    assert sorted(path.name[:10] for path, _ in written) == ["2026-03-02", "2026-03-04"]
    assert reader.execute(BUYERS).fetchone() == (["c0"],)
    assert open_views(WORKSPACE).execute(BUYERS).fetchone() == (["c0", "c1"],)


def test_a_replaced_file_goes_a_day_after_it_was_replaced():
    def age_all():
        for path in parts():
            os.utime(path, (0, 0))

    publish()
    count = len(parts())
    age_all()
    publish(payments=PAID_LATE)
    assert len(parts()) == count + 1
    age_all()
    publish(payments=PAID_LATE)
    assert len(parts()) == count


def test_a_failure_midway_leaves_the_earlier_snapshot_and_the_next_catches_up():
    publish()
    progress = mock.Mock()
    with loaded([*CHATS, chat("c3", day=3)], PAID_LATE) as context:
        write, faults = pq.write_table, iter([None, OSError(28, "No space left on device")])

        def write_until_full(rows, path):
            if fault := next(faults):
                raise fault
            write(rows, path)

        with mock.patch.object(pq, "write_table", write_until_full):
            refresh_snapshot(context.store, context.job, progress)
        assert "No space left" in progress.say.call_args.args[0]
        assert open_views(WORKSPACE).execute(BUYERS).fetchone() == (["c0"],)
        refresh_snapshot(context.store, context.job, progress)
    assert open_views(WORKSPACE).execute(BUYERS).fetchone() == (["c0", "c1"],)


def test_with_no_grace_no_file_mentions_a_deleted_conversation():
    with loaded(CHATS, PAID) as context:
        publish_snapshot(context.store, context.job)
        context.store.execute("delete from conversations where conversation_id = 'c1'")
        publish_snapshot(context.store, context.job, grace=timedelta(0))
    found = duckdb.sql(
        "select conversation_id from 'workspace/snapshot/parts/conversations/*.parquet' order by all"
    )
    assert found.fetchall() == [("c0",), ("c2",)]


def test_the_statuses_are_those_that_a_run_counts():
    chats = [*CHATS, chat("short", turns=1), chat("test", customer_id="qa")]
    with loaded(chats, PAID, '[outcomes]\ntest_customers = ["qa"]', as_of=at(60, 8)) as context:
        publish_snapshot(context.store, context.job)
        account(context.store, context.job)
        counted = dict(context.store.execute("select conversation_id, status from statuses").fetchall())
    assert set(counted.values()) == {"eligible", "pending", "too_short", "test_customer"}
    assert (
        dict(open_views(WORKSPACE).sql("select conversation_id, status from conversations").fetchall())
        == counted
    )


def test_a_workspace_with_no_snapshot_says_what_writes_one():
    with pytest.raises(InputError, match="An ingest, audit or night"):
        open_views(WORKSPACE)
