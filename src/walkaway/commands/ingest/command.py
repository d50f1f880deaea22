from typing import TYPE_CHECKING

from walkaway.engine.command import Command, Work
from walkaway.engine.options import INPUTS

if TYPE_CHECKING:
    from walkaway.core.job import Job
    from walkaway.engine.runner import Runner


def ingest(job: "Job") -> Work:
    """Add files to the workspace: load, cut and check, with no model call."""
    from walkaway.engine.ingest_plan import ingest_plan
    from walkaway.store.snapshot import refresh_snapshot

    def steps(run: "Runner") -> object:
        logs, _ = ingest_plan(run, "add")
        run.step(
            "publish the snapshot", lambda context: refresh_snapshot(context.store, job, context.progress)
        )
        return logs

    return Work(job, steps)


_LAYOUT = "walkaway.report.audit_layout:INGEST"
COMMANDS = [Command("ingest", ingest, "ingest", _LAYOUT, INPUTS, calls_models=False, is_stored=False)]
