"""The start of a run. A mistake in its settings is found before it waits for the workspace or a server."""

from contextlib import AbstractContextManager

from walkaway.commands.nightly.webhook import webhook_address
from walkaway.core.job import Job
from walkaway.core.progress import Progress
from walkaway.engine.context import RunContext, open_context
from walkaway.engine.participants import build_participants
from walkaway.ingestion.inputs import require_files
from walkaway.ingestion.truncation import verify_marker

_COMMANDS = {
    **{kind: f"simulator {kind}" for kind in ("fit", "converse", "pressure", "backtest")},
    "tasks": "simulator converse",
    "transcripts": "audit",
}


def open_run(job: Job, kind: str, progress: Progress) -> AbstractContextManager[RunContext]:
    participants = None
    if kind not in ("ingest", "scores"):
        participants = build_participants(job.settings, has_agents=kind in ("converse", "tasks"))
    if job.is_nightly:
        webhook_address(job.settings.alerts)
    elif kind != "tasks" or job.settings.has_fitted_simulator:
        require_files(job.settings)
    verify_marker(job.settings.outcomes.marker)
    return open_context(job, _COMMANDS.get(kind, kind), progress, participants)
