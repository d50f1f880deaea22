"""Start a flow from the command line or a notebook: take the workspace, find a server, run."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from walkaway.core.job import Job
from walkaway.core.progress import Progress
from walkaway.ingestion.counts import IngestResult
from walkaway.ingestion.inputs import require_files
from walkaway.ingestion.truncation import verify_marker
from walkaway.runtime.server import prefect_server
from walkaway.store.run_records import recorded_run
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.context import RunContext, open_context
from walkaway.workflows.nightly.webhook import webhook_address
from walkaway.workflows.participants import build_participants
from walkaway.workflows.scores.attempts import ResultFile
from walkaway.workflows.scores.scores_result import ScoresResult


def launch_ingest(job: Job, progress: Progress) -> IngestResult:
    with launched(job, "ingest", progress):
        from walkaway.flows.ingest_flow import ingest_flow
        from walkaway.tasks.crashes import ingest_run_name

        return ingest_flow.with_options(flow_run_name=ingest_run_name(job.workspace))("add")


def launch_audit(job: Job, progress: Progress) -> AuditResult:
    build_participants(job.settings)
    with (
        launched(job, "audit", progress) as context,
        recorded_run(context.store, job.workspace, "audit") as run_id,
    ):
        from walkaway.flows.audit_flow import audit_flow

        return audit_flow(run_id)


def launch_nightly(job: Job, progress: Progress) -> AuditResult:
    build_participants(job.settings)
    webhook_address(job.settings.alerts)
    with (
        launched(job, "nightly", progress) as context,
        recorded_run(context.store, job.workspace, "nightly") as run_id,
    ):
        from walkaway.flows.nightly_flow import nightly_flow

        return cast(AuditResult, nightly_flow(run_id))


def launch_scores(job: Job, files: list[ResultFile], progress: Progress) -> ScoresResult:
    with (
        launched(job, "scores", progress) as context,
        recorded_run(context.store, job.workspace, "scores") as run_id,
    ):
        from walkaway.flows.scores_flow import scores_flow

        context.result_files = files
        return scores_flow(run_id)


@contextmanager
def launched(job: Job, command: str, progress: Progress) -> Iterator[RunContext]:
    """Flows are imported inside this block, since Prefect reads its settings when it is imported."""
    # A mistyped path or pattern should not have to wait for a server.
    if not job.is_nightly:
        require_files(job.settings)
    verify_marker(job.settings.outcomes.marker)
    with open_context(job, command, progress) as context, prefect_server(job.workspace, progress) as client:
        from walkaway.tasks.crashes import end_dead_runs
        from walkaway.tasks.progress_bars import progress_bars

        end_dead_runs(client, context)
        with progress_bars(client, progress) as context.progress:
            yield context
