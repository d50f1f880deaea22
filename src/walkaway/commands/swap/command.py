from typing import TYPE_CHECKING, Annotated

import typer

from walkaway.engine.command import AUDIT_LAYOUT, Command, Stored, Verdicts, Work, simulator_verdicts
from walkaway.engine.options import AUDITING, SETTINGS

if TYPE_CHECKING:
    from walkaway.core.job import Job


def swap(
    job: "Job",
    model: Annotated[str, typer.Option("--model", metavar="NAME", help="The [models.NAME] entry to try.")],
    simulator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose backbone to swap, if there are several.")
    ] = None,
) -> Work:
    """Try another backbone on the current probes, beside the one in use."""
    from walkaway.commands.swap.plan import swap_plan
    from walkaway.commands.swap.swap_job import prepare_swap
    from walkaway.engine.audit.summary import sum_up

    job = prepare_swap(job, model, simulator)
    return Work(job, lambda run: sum_up(run, swap_plan(run)), swap_plan, title=f"swap to {model}")


def _comparison(result: Stored) -> Verdicts:
    """The incumbent's own failure is no reason to stop a swap."""
    swap = result["swap"]
    return {f"swap to {swap['model']}": swap["verdict"]} if swap else {}


COMMANDS = [
    Command(
        "swap",
        swap,
        "swap",
        AUDIT_LAYOUT,
        SETTINGS + AUDITING,
        verdicts=lambda result: simulator_verdicts(result) | _comparison(result),
        gates_on=_comparison,
    )
]
