"""Start a flow from the command line or a notebook: take the workspace, find a server, run.

Flows are imported only once there is a server, since Prefect reads its settings when it is imported.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from walkaway.commands.backtest.backtest_result import BacktestResult
from walkaway.commands.backtest.held_out import prepare_backtest
from walkaway.commands.converse.converse_job import prepare_converse, prepare_transcripts
from walkaway.commands.converse.converse_result import ConverseResult
from walkaway.commands.converse.graded.task_file import prepare_tasks
from walkaway.commands.converse.graded.tasks_result import TasksResult
from walkaway.commands.pressure.pressure_result import PressureResult
from walkaway.commands.scores.scores_result import ScoresResult
from walkaway.commands.scores.scores_steps import ScoresJob
from walkaway.commands.swap.swap_job import prepare_swap
from walkaway.core.job import Job
from walkaway.core.progress import Progress
from walkaway.engine.audit.audit_result import AuditResult
from walkaway.engine.start import open_run
from walkaway.ingestion.counts import IngestResult
from walkaway.ingestion.results.attempts import ResultFile
from walkaway.runtime.server import TemporaryServer, prefect_server


def launch_ingest(job: Job, progress: Progress, started: TemporaryServer | None = None) -> IngestResult:
    with _launched(job, "ingest", progress, started) as name:
        from walkaway.flows.ingest_flow import ingest_flow

        return ingest_flow.with_options(flow_run_name=name)("add")[0]


def launch_audit(job: Job, progress: Progress, started: TemporaryServer | None = None) -> AuditResult:
    with _launched(job, "audit", progress, started) as name:
        from walkaway.flows.audit_flow import audit_flow

        return cast(AuditResult, audit_flow.with_options(flow_run_name=name)())


def launch_nightly(job: Job, progress: Progress, started: TemporaryServer | None = None) -> AuditResult:
    with _launched(job, "nightly", progress, started) as name:
        from walkaway.flows.nightly_flow import nightly_flow

        return cast(AuditResult, nightly_flow.with_options(flow_run_name=name)())


def launch_swap(job: Job, model: str, simulator: str | None, progress: Progress) -> AuditResult:
    with _launched(prepare_swap(job, model, simulator), "swap", progress) as name:
        from walkaway.flows.swap_flow import swap_flow

        return cast(AuditResult, swap_flow.with_options(flow_run_name=name)())


def launch_fit(job: Job, path: Path, progress: Progress) -> AuditResult:
    """`job` and `path` come from `prepare_fit`."""
    with _launched(job, "fit", progress) as name:
        from walkaway.flows.fit_flow import fit_flow

        return cast(AuditResult, fit_flow.with_options(flow_run_name=name)(str(path)))


def launch_converse(job: Job, transcripts: Path | None, progress: Progress) -> ConverseResult:
    with _launched(prepare_converse(job, transcripts), "converse", progress) as name:
        from walkaway.flows.converse_flow import converse_flow

        return converse_flow.with_options(flow_run_name=name)(str(transcripts) if transcripts else None)


def launch_tasks(job: Job, tasks: Path, transcripts: Path | None, progress: Progress) -> TasksResult:
    with _launched(prepare_tasks(prepare_converse(job, transcripts), tasks), "tasks", progress) as name:
        from walkaway.flows.tasks_flow import tasks_flow

        return tasks_flow.with_options(flow_run_name=name)(str(transcripts) if transcripts else None)


def launch_transcripts(
    job: Job, paths: list[str], progress: Progress, started: TemporaryServer | None
) -> ConverseResult:
    with _launched(prepare_transcripts(job, paths), "transcripts", progress, started) as name:
        from walkaway.flows.converse_flow import transcripts_flow

        return transcripts_flow.with_options(flow_run_name=name)()


def launch_pressure(job: Job, conversations: int, progress: Progress) -> PressureResult:
    with _launched(job.with_settings(second_perceiver=None), "pressure", progress) as name:
        from walkaway.flows.pressure_flow import pressure_flow

        return pressure_flow.with_options(flow_run_name=name)(conversations)


def launch_backtest(
    job: Job, simulator: str | None, by: str, conversations: int, progress: Progress
) -> BacktestResult:
    with _launched(prepare_backtest(job, simulator), "backtest", progress) as name:
        from walkaway.flows.backtest_flow import backtest_flow

        return backtest_flow.with_options(flow_run_name=name)(by, conversations)


def launch_scores(job: Job, files: list[ResultFile], progress: Progress) -> ScoresResult:
    with _launched(ScoresJob(**vars(job), files=files), "scores", progress) as name:
        from walkaway.flows.scores_flow import scores_flow

        return scores_flow.with_options(flow_run_name=name)()


@contextmanager
def _launched(
    job: Job, kind: str, progress: Progress, started: TemporaryServer | None = None
) -> Iterator[str]:
    """Yields the name of the flow's run."""
    with open_run(job, kind, progress) as context, prefect_server(job.workspace, progress, started) as client:
        from walkaway.tasks.run_scope import running

        with running(context, client, kind) as name:
            yield name
