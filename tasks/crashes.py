"""A killed run stays "Running" in Prefect until someone ends it. The workspace's next run does.

Prefect's heartbeats could only do so through an automation, on a server that outlives the run.
"""

import socket
from pathlib import Path

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowFilter, FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.runtime import flow_run
from prefect.states import Crashed

from walkaway.commands import BY_KIND
from walkaway.core.digest import digest
from walkaway.engine.context import RunContext
from walkaway.store.run_records import crashed_runs

_UNENDED = {"type": {"any_": ["PENDING", "RUNNING"]}}
_MESSAGE = "Its process was killed. The workspace's next run found it dead."


def ingest_run_name(workspace: Path) -> str:
    """An ingest has no run id, so its name tells it from those of other workspaces on the same server."""
    return f"ingest {digest(socket.gethostname(), workspace)[:8]}"


def end_dead_runs(client: SyncPrefectClient, context: RunContext) -> None:
    """The name of a flow's run ends with its id in the workspace."""
    endings = (
        *(f" {run_id}" for run_id in crashed_runs(context.store)),
        ingest_run_name(context.job.workspace),
    )
    flows = FlowFilter.model_validate({"name": {"any_": list(BY_KIND)}})
    for run in _unended(client, flows):
        # A retried or resumed run still bears the name of its earlier try.
        if run.name.endswith(endings) and str(run.id) != flow_run.id:
            _end(client, run)


def _unended(client: SyncPrefectClient, flows: FlowFilter | None = None, **filters: object) -> list[FlowRun]:
    runs = FlowRunFilter.model_validate({"state": _UNENDED, **filters})
    return client.read_flow_runs(flow_filter=flows, flow_run_filter=runs)


def _end(client: SyncPrefectClient, run: FlowRun) -> None:
    """From the inside out, so that the next run can finish the job if this one is killed too."""
    this_run = {"any_": [run.id]}
    for subflow in _unended(client, parent_flow_run_id=this_run):
        _end(client, subflow)
    tasks = TaskRunFilter.model_validate({"state": _UNENDED, "flow_run_id": this_run})
    for task in client.read_task_runs(task_run_filter=tasks):
        client.set_task_run_state(task.id, Crashed(message=_MESSAGE), force=True)
    client.set_flow_run_state(run.id, Crashed(message=_MESSAGE), force=True)
