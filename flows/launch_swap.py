"""Start a swap from the command line or a notebook."""

from walkaway.cast import build_cast
from walkaway.flows.launch import launched
from walkaway.job import Job
from walkaway.progress import Progress
from walkaway.results import AuditResult
from walkaway.store.runs import recorded_run
from walkaway.swap.preparing import prepare_swap


def launch_swap(job: Job, model: str, simulator: str | None, progress: Progress) -> AuditResult:
    job = prepare_swap(job, model, simulator)
    build_cast(job.settings)
    with (
        launched(job, "swap", progress) as session,
        recorded_run(session.store, job.workspace, "swap") as run_id,
    ):
        from walkaway.flows.swap import swap_flow

        return swap_flow(run_id, model, simulator)
