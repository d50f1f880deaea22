from functools import partial

from walkaway.cli import options
from walkaway.cli.output import run_and_show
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
    from walkaway.runtime.server import head_start

    with head_start(workspace) as server:
        from walkaway.core.job import prepare_job

        job = prepare_job(logs, payments, profiles, config, workspace, as_of)

        from walkaway.runtime.launch import launch_ingest

        run_and_show(partial(launch_ingest, job, started=server), is_json, job.settings)
