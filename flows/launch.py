"""Start a flow from the command line or a notebook: take the workspace, find a server, run."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from walkaway.cast import build_cast
from walkaway.flows.server import prefect_server
from walkaway.job import Job
from walkaway.logs.accounting import IngestResult
from walkaway.logs.inputs import require_files
from walkaway.logs.truncation import verify_marker
from walkaway.nights.delivery import webhook_address
from walkaway.progress import Progress
from walkaway.results import AuditResult
from walkaway.scores.attempts import ResultFile
from walkaway.scores.result import ScoresResult
from walkaway.session import Session, open_session
from walkaway.store.runs import recorded_run


def launch_ingest(job: Job, progress: Progress) -> IngestResult:
    with launched(job, "ingest", progress):
        from walkaway.flows.crashes import ingest_run_name
        from walkaway.flows.ingest import ingest_flow

        return ingest_flow.with_options(flow_run_name=ingest_run_name(job.workspace))("add")


def launch_audit(job: Job, progress: Progress) -> AuditResult:
    build_cast(job.settings)
    with (
        launched(job, "audit", progress) as session,
        recorded_run(session.store, job.workspace, "audit") as run_id,
    ):
        from walkaway.flows.audit import audit_flow

        return audit_flow(run_id)


def launch_nightly(job: Job, progress: Progress) -> AuditResult:
    build_cast(job.settings)
    webhook_address(job.settings.alerts)
    with (
        launched(job, "nightly", progress) as session,
        recorded_run(session.store, job.workspace, "nightly") as run_id,
    ):
        from walkaway.flows.nightly import nightly_flow

        return cast(AuditResult, nightly_flow(run_id))


def launch_scores(job: Job, files: list[ResultFile], progress: Progress) -> ScoresResult:
    with (
        launched(job, "scores", progress) as session,
        recorded_run(session.store, job.workspace, "scores") as run_id,
    ):
        from walkaway.flows.scores import scores_flow

        session.result_files = files
        return scores_flow(run_id)


@contextmanager
def launched(job: Job, command: str, progress: Progress) -> Iterator[Session]:
    """Flows are imported inside this block, since Prefect reads its settings when it is imported."""
    # A mistyped path or pattern should not have to wait for a server.
    if not job.is_nightly:
        require_files(job.settings)
    verify_marker(job.settings.outcomes.marker)
    with open_session(job, command, progress) as session, prefect_server(job.workspace, progress) as client:
        from walkaway.flows.crashes import end_dead_runs
        from walkaway.flows.progress_bars import progress_bars

        end_dead_runs(client, session)
        with progress_bars(client, progress) as session.progress:
            yield session
