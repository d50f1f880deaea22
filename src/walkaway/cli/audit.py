from typing import TYPE_CHECKING

from walkaway.cli import options
from walkaway.cli.gate import close_gate, gated_verdicts
from walkaway.cli.terminal import showing_progress
from walkaway.core.defaults import DEFAULT_WORKSPACE

if TYPE_CHECKING:
    from walkaway.core.job import Job


def audit(
    logs: options.Logs = None,
    payments: options.Payments = None,
    profiles: options.Profiles = None,
    config: options.Config = None,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    as_of: options.AsOf = None,
    is_json: options.Json = False,
    gate: options.Gate = False,
    retry_lost: options.RetryLost = False,
    is_dry_run: options.DryRun = False,
) -> None:
    """Logs and payments in, a report out."""
    from walkaway.core.job import prepare_job

    run_job(
        prepare_job(logs, payments, profiles, config, workspace, as_of, retry_lost), is_json, gate, is_dry_run
    )


def run_job(job: "Job", is_json: bool, gate: bool, is_dry_run: bool) -> None:
    """An audit or a night."""
    if is_dry_run:
        from walkaway.cli.plan import show_dry_run

        show_dry_run(job, is_json)
        return

    from walkaway.cli.summary import show_audit
    from walkaway.runtime.launch import launch_audit, launch_nightly

    with showing_progress() as progress:
        result = (launch_nightly if job.is_nightly else launch_audit)(job, progress)
    show_audit(result, is_json)
    if gate:
        close_gate(gated_verdicts(result))
