from functools import partial
from typing import Annotated

import typer

from walkaway.cli import options
from walkaway.cli.output import close_gate, run_and_show
from walkaway.core.defaults import DEFAULT_WORKSPACE

Suite = Annotated[
    str | None,
    typer.Argument(
        help="A suite file, or perceiver, simulator or planted. [default: all three]", show_default=False
    ),
]
Run = Annotated[
    str | None, typer.Option("--run", metavar="RUN", help="The run to plant faults in. [default: the latest]")
]
Gate = Annotated[
    bool,
    typer.Option(
        "--gate", help="Exit with 3 if a suite misses its criterion, else 4 if one is inconclusive."
    ),
]


def check(
    suite: Suite = None,
    run: Run = None,
    config: options.Config = None,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    is_json: options.Json = False,
    gate: Gate = False,
) -> None:
    """Run fixed cases and planted faults, before an audit is paid for."""
    from walkaway.core.job import prepare_job

    job = prepare_job(config=config, workspace=workspace)

    from walkaway.commands.check.check_steps import run_check

    result = run_and_show(partial(run_check, job, suite, run), is_json)
    if gate:
        close_gate([ran.verdict for ran in result.suites])
