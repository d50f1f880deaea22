"""What surrounds a flow, whether a command or a deployment starts it."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from uuid import UUID

import httpx
from prefect.client.orchestration import SyncPrefectClient
from prefect.runtime import flow_run

from walkaway.engine.context import RunContext
from walkaway.store.run_records import recorded_run
from walkaway.tasks.crashes import end_dead_runs, ingest_run_name
from walkaway.tasks.progress_bars import progress_bars
from walkaway.tasks.step import using

_STOPPED = (
    "CANCELLING",
    "CANCELLED",
    "PAUSED",
    "SCHEDULED",
)  # the last if it is resumed before it has halted


@contextmanager
def running(context: RunContext, client: SyncPrefectClient, kind: str) -> Iterator[str]:
    """Record a run of this kind, and give its tasks the context. Yields its name for the Prefect UI."""
    workspace, simulators = context.job.workspace, list(context.settings.simulators.values())
    end_dead_runs(client, context)
    was_stopped = partial(_was_stopped, client, flow_run.id)
    with (
        progress_bars(client, context.progress) as progress,
        nullcontext("")
        if kind == "ingest"
        else recorded_run(context.store, workspace, kind, was_stopped) as run_id,
        using(replace(context, progress=progress, run_id=run_id)),
    ):
        title = f"swap to {simulators[-1].model}" if kind == "swap" else kind
        yield f"{title} {run_id}" if run_id else ingest_run_name(workspace)


def _was_stopped(client: SyncPrefectClient, flow_run_id: str | None) -> bool:
    """Whether someone cancelled or paused this deployed run, as against its process being killed."""
    try:
        state = client.read_flow_run(UUID(flow_run_id)).state if flow_run_id else None
    except httpx.HTTPError:
        return False
    return bool(state and state.type.value in _STOPPED)
