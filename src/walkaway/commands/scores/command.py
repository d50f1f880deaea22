from typing import TYPE_CHECKING, Annotated

import typer

from walkaway.engine.command import Command, Work

if TYPE_CHECKING:
    from walkaway.core.job import Job


def scores(
    job: "Job",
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
) -> Work:
    """Show how much of a benchmark score belongs to the simulator."""
    from walkaway.commands.scores.scores_steps import scores_plan
    from walkaway.ingestion.results.result_files import load_results

    files = load_results(results, agent or (), simulator or (), survey or ())
    return Work(job, lambda run: scores_plan(run, files))


_LAYOUT = "walkaway.commands.scores.scores_sections:LAYOUT"
COMMANDS = [Command("scores", scores, "scores", _LAYOUT, calls_models=False)]
