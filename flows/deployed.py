"""The flows that deployments start. Their docstrings are the text of the forms in the Prefect UI.

Each opens the workspace, then takes the steps of its command's flow within its own run. The settings and
the workspace come from the environment, so that a form cannot name a settings file with code to call.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from prefect import State, flow, get_client
from prefect.logging import get_run_logger
from prefect.runtime import flow_run

from walkaway.core.defaults import CONFIG_VARIABLE, DEFAULT_WORKSPACE, WORKSPACE_VARIABLE
from walkaway.core.errors import RunError, WalkawayError
from walkaway.core.job import Job, prepare_job
from walkaway.core.progress import Progress
from walkaway.flows.audit_flow import audit_flow
from walkaway.flows.nightly_flow import nightly_flow
from walkaway.flows.swap_flow import swap_flow
from walkaway.tasks.fan_out import batch_runner
from walkaway.tasks.run_scope import running
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.start import open_run
from walkaway.workflows.swap.swap_job import prepare_swap


@flow(task_runner=batch_runner(), persist_result=False)
def nightly(as_of: datetime | None = None, retry_lost: bool = False) -> State[AuditResult]:
    """Take what is new, audit the rolling window, and compare it with earlier nights.

    Args:
        as_of: Judge what is pending as of this time. By default, now.
        retry_lost: Ask again for replies that were cached but could not be used.
    """
    with _safe_errors("nightly"), _run(_job(as_of=as_of, retry_lost=retry_lost, is_nightly=True), "nightly"):
        return nightly_flow.fn()


@flow(task_runner=batch_runner(), persist_result=False)
def swap(model: str, simulator: str | None = None, retry_lost: bool = False) -> AuditResult:
    """Audit another model as the backbone, beside the current one.

    Args:
        model: The candidate, one of the models in the settings.
        simulator: The simulator whose backbone it replaces, if the settings hold several.
        retry_lost: Ask again for replies that were cached but could not be used.
    """
    with _safe_errors("swap"), _run(prepare_swap(_job(retry_lost=retry_lost), model, simulator), "swap"):
        return swap_flow.fn()


@flow(task_runner=batch_runner(), persist_result=False)
def audit(
    logs: str = "",
    payments: str = "",
    profiles: str = "",
    as_of: datetime | None = None,
    retry_lost: bool = False,
) -> AuditResult:
    """Audit the simulators on all the logs.

    Args:
        logs: A file, folder or glob on the machine that does the run. By default, the logs in the settings.
        payments: A file of payments, in place of those in the settings.
        profiles: A file of profiles, in place of those in the settings.
        as_of: Judge what is pending as of this time. By default, now.
        retry_lost: Ask again for replies that were cached but could not be used.
    """
    with _safe_errors("audit"):
        job = _job(logs=logs, payments=payments, profiles=profiles, as_of=as_of, retry_lost=retry_lost)
        with _run(job, "audit"):
            return audit_flow.fn()


class _UntilStarted(Progress):
    """Says in the UI for whom the run is waiting. The steps log their own lines."""

    has_started = False

    def say(self, line: str) -> None:
        if not self.has_started:
            get_run_logger().info(line)


def _job(**choices: Any) -> Job:
    workspace = os.environ.get(WORKSPACE_VARIABLE) or DEFAULT_WORKSPACE
    return prepare_job(config=os.environ.get(CONFIG_VARIABLE) or None, workspace=workspace, **choices)


@contextmanager
def _run(job: Job, kind: str) -> Iterator[None]:
    os.umask(0o077)  # a worker's own mask would leave customers' text readable
    progress = _UntilStarted()
    with (
        open_run(job, kind, progress) as context,
        get_client(sync_client=True) as client,
        running(context, client, kind) as name,
    ):
        progress.has_started = True
        if flow_run.id:
            client.set_flow_run_name(flow_run.id, name)
        yield
    print(f"{name} has ended.", file=sys.stderr)


@contextmanager
def _safe_errors(command: str) -> Iterator[None]:
    """Prefect stores an error with its causes, and a worker logs it. Either may quote a customer."""
    advice = f"`walkaway {command}` in a terminal shows more."
    try:
        yield
    except WalkawayError as error:
        message = f"{error} {advice}" if error.detail else str(error)
    except Exception as error:
        message = f"The run failed with {type(error).__name__}. {advice}"
    else:
        return
    print(f"{command} failed: {message}", file=sys.stderr)
    raise RunError(message) from None
