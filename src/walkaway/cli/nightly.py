from walkaway.cli import options
from walkaway.cli.audit import run_job
from walkaway.core.defaults import DEFAULT_WORKSPACE


def nightly(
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
    """Take what is new, audit the rolling window, and compare it with earlier nights."""
    from walkaway.core.job import prepare_job

    job = prepare_job(logs, payments, profiles, config, workspace, as_of, retry_lost, is_nightly=True)
    run_job(job, is_json, gate, is_dry_run)
