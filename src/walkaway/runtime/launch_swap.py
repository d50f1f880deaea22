"""Start a swap from the command line or a notebook."""

from walkaway.core.job import Job
from walkaway.core.progress import Progress
from walkaway.runtime.launch import launched
from walkaway.store.run_records import recorded_run
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.participants import build_participants
from walkaway.workflows.swap.swap_job import prepare_swap


def launch_swap(job: Job, model: str, simulator: str | None, progress: Progress) -> AuditResult:
    job = prepare_swap(job, model, simulator)
    build_participants(job.settings)
    with (
        launched(job, "swap", progress) as context,
        recorded_run(context.store, job.workspace, "swap") as run_id,
    ):
        from walkaway.flows.swap_flow import swap_flow

        return swap_flow(run_id, model, simulator)
