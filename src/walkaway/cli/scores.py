from functools import partial
from typing import Annotated

import typer

from walkaway.cli import options
from walkaway.cli.output import run_and_show
from walkaway.core.defaults import DEFAULT_WORKSPACE


def scores(
    results: Annotated[
        list[str],
        typer.Argument(
            help="tau-bench or tau2-bench results, tables of runs with people, or folders of them."
        ),
    ],
    agent: Annotated[
        list[str] | None,
        typer.Option(metavar="[FILE=]NAME", help="A file's agent, or that of all files that record none."),
    ] = None,
    simulator: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[FILE=]NAME", help="Likewise its simulator. The name `people` marks real users."
        ),
    ] = None,
    survey: Annotated[
        list[str] | None, typer.Option(metavar="FILE=TABLE", help="Survey answers about a file's runs.")
    ] = None,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    is_json: options.Json = False,
) -> None:
    """Show how much of a benchmark score belongs to the simulator."""
    from walkaway.ingestion.results.result_files import load_results

    files = load_results(results, agent or (), simulator or (), survey or ())

    from walkaway.core.job import Job
    from walkaway.runtime.launch import launch_scores

    run_and_show(partial(launch_scores, Job.for_reading(workspace), files), is_json)
