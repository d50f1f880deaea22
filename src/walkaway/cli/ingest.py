from walkaway.cli import options
from walkaway.cli.terminal import showing_progress
from walkaway.core.defaults import DEFAULT_WORKSPACE


def ingest(
    logs: options.Logs = None,
    payments: options.Payments = None,
    profiles: options.Profiles = None,
    config: options.Config = None,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    as_of: options.AsOf = None,
    is_json: options.Json = False,
) -> None:
    """Add files to the workspace: load, cut and check, with no model call."""
    from walkaway.core.job import prepare_job

    job = prepare_job(logs, payments, profiles, config, workspace, as_of)

    from walkaway.cli.summary import show_ingest
    from walkaway.runtime.launch import launch_ingest

    with showing_progress() as progress:
        result = launch_ingest(job, progress)
    show_ingest(result, is_json)
