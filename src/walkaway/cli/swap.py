from typing import Annotated

import typer

from walkaway.cli import options
from walkaway.cli.gate import close_gate, gated_verdicts
from walkaway.cli.terminal import showing_progress
from walkaway.core.defaults import DEFAULT_WORKSPACE

Candidate = Annotated[str, typer.Option("--model", metavar="NAME", help="The [models.NAME] entry to try.")]
Incumbent = Annotated[
    str | None,
    typer.Option("--simulator", metavar="NAME", help="Whose backbone to swap, if there are several."),
]
Gate = Annotated[
    bool, typer.Option("--gate", help="Exit 3 if the candidate is worse, 4 if the swap is inconclusive.")
]


def swap(
    model: Candidate,
    simulator: Incumbent = None,
    config: options.Config = None,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    as_of: options.AsOf = None,
    is_json: options.Json = False,
    gate: Gate = False,
    retry_lost: options.RetryLost = False,
    is_dry_run: options.DryRun = False,
) -> None:
    """Try another backbone on the current probes, beside the one in use."""
    from walkaway.core.job import prepare_job

    job = prepare_job(config=config, workspace=workspace, as_of=as_of, retry_lost=retry_lost)
    if is_dry_run:
        from walkaway.cli.plan import show_dry_run
        from walkaway.workflows.swap.swap_job import prepare_swap

        show_dry_run(prepare_swap(job, model, simulator), is_json, is_swap=True)
        return

    from walkaway.cli.summary import show_audit
    from walkaway.runtime.launch import launch_swap

    with showing_progress() as progress:
        result = launch_swap(job, model, simulator, progress)
    show_audit(result, is_json)
    if gate:
        close_gate(gated_verdicts(result))
