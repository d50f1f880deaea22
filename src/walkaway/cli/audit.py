"""The commands that end in an audit: audit, demo, nightly and swap."""

from contextlib import nullcontext
from functools import partial
from importlib.resources import files
from typing import TYPE_CHECKING, Annotated, Any

import typer

from walkaway.cli import options
from walkaway.cli.output import gate_audit, run_and_show
from walkaway.core.defaults import DEFAULT_WORKSPACE
from walkaway.core.errors import InputError

if TYPE_CHECKING:
    from walkaway.core.job import Job

Candidate = Annotated[str, typer.Option("--model", metavar="NAME", help="The [models.NAME] entry to try.")]
Incumbent = Annotated[
    str | None,
    typer.Option("--simulator", metavar="NAME", help="Whose backbone to swap, if there are several."),
]
Transcripts = Annotated[
    list[str] | None,
    typer.Option(
        "--transcripts", metavar="FILE", help="Compare these simulated conversations, and run no simulator."
    ),
]
SwapGate = Annotated[
    bool, typer.Option("--gate", help="Exit 3 if the candidate is worse, 4 if the swap is inconclusive.")
]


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
    transcripts: Transcripts = None,
) -> None:
    """Logs and payments in, a report out."""
    if transcripts and (gate or is_dry_run):
        raise InputError(
            "--transcripts compares and gives no verdict. It takes neither --gate nor --dry-run."
        )
    arguments = (logs, payments, profiles, config, workspace, as_of, retry_lost, False)
    _run(arguments, workspace, is_json, gate, is_dry_run, transcripts)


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
    _run(
        (logs, payments, profiles, config, workspace, as_of, retry_lost, True),
        workspace,
        is_json,
        gate,
        is_dry_run,
    )


def _run(
    job_arguments: tuple[Any, ...],
    workspace: str,
    is_json: bool,
    gate: bool,
    is_dry_run: bool,
    transcripts: list[str] | None = None,
) -> None:
    from walkaway.runtime.server import head_start

    with nullcontext() if is_dry_run else head_start(workspace) as server:
        from walkaway.core.job import prepare_job

        job = prepare_job(*job_arguments)
        if is_dry_run:
            show_dry_run(job, is_json)
            return

        from walkaway.runtime.launch import launch_audit, launch_nightly, launch_transcripts

        if transcripts:
            run_and_show(partial(launch_transcripts, job, transcripts, started=server), is_json)
        else:
            launch = launch_nightly if job.is_nightly else launch_audit
            gate_audit(run_and_show(partial(launch, job, started=server), is_json), gate)


def demo(workspace: options.Workspace = DEFAULT_WORKSPACE, is_json: options.Json = False) -> None:
    """Audit a small embedded model on a synthetic sample, with no key and no settings."""
    audit(config=str(files("walkaway.sample") / "walkaway.toml"), workspace=workspace, is_json=is_json)


def swap(
    model: Candidate,
    simulator: Incumbent = None,
    config: options.Config = None,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    as_of: options.AsOf = None,
    is_json: options.Json = False,
    gate: SwapGate = False,
    retry_lost: options.RetryLost = False,
    is_dry_run: options.DryRun = False,
) -> None:
    """Try another backbone on the current probes, beside the one in use."""
    from walkaway.core.job import prepare_job

    job = prepare_job(config=config, workspace=workspace, as_of=as_of, retry_lost=retry_lost)
    if is_dry_run:
        from walkaway.commands.swap.swap_job import prepare_swap

        show_dry_run(prepare_swap(job, model, simulator), is_json, is_swap=True)
        return

    from walkaway.runtime.launch import launch_swap

    gate_audit(run_and_show(partial(launch_swap, job, model, simulator), is_json), gate)


def show_dry_run(job: "Job", is_json: bool, is_swap: bool = False) -> None:
    from walkaway.engine.dry_run.planner import dry_run

    run_and_show(lambda progress: dry_run(job, progress, is_swap), is_json, job.settings)
