"""Start the flows behind `walkaway simulator`."""

from pathlib import Path

from walkaway.core.errors import InputError
from walkaway.core.job import Job
from walkaway.core.progress import Progress
from walkaway.llm.pool import ModelPool
from walkaway.runtime.launch import launched
from walkaway.store.run_records import recorded_run
from walkaway.workflows.agent import Agent
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.converse.converse_result import ConverseResult
from walkaway.workflows.converse.table import open_table
from walkaway.workflows.participants import build_participants


def launch_fit(job: Job, path: Path, progress: Progress) -> AuditResult:
    """`job` and `path` come from `prepare_fit`."""
    build_participants(job.settings)
    with (
        launched(job, "simulator fit", progress) as context,
        recorded_run(context.store, job.workspace, "fit") as run_id,
    ):
        from walkaway.flows.fit_flow import fit_flow

        return fit_flow(run_id, str(path))


def launch_converse(job: Job, transcripts: Path | None, progress: Progress) -> ConverseResult:
    settings = job.settings
    if not settings.agents:
        raise InputError(
            "Name your agent in the settings: an [agents.NAME] entry with a model or a callable."
        )
    if transcripts and (transcripts.exists() or not transcripts.parent.is_dir()):
        raise InputError(f"--transcripts: {transcripts} must be a new file in a folder that exists.")
    is_cost_unseen = settings.budget.max_cost is not None and settings.budget.max_calls is None
    if is_cost_unseen and any(agent.callable for agent in settings.agents.values()):
        raise InputError("[budget] max_cost cannot see what a callable agent spends. Set max_calls too.")
    settings.second_perceiver = None
    models = ModelPool(settings)
    cast = build_participants(settings, models=models)
    agents = {name: Agent.of(agent, models) for name, agent in settings.agents.items()}
    with (
        launched(job, "simulator converse", progress) as context,
        recorded_run(context.store, job.workspace, "converse") as run_id,
        open_table(agents),
    ):
        from walkaway.flows.converse_flow import converse_flow

        context.cast = cast
        return converse_flow(run_id, str(transcripts) if transcripts else None)
