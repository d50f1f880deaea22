from typing import TYPE_CHECKING, Annotated

import typer

from walkaway.core.defaults import PRESSURE_CONVERSATIONS
from walkaway.core.errors import InputError
from walkaway.engine.command import WORST_FIRST, Command, Stored, Verdicts, Work
from walkaway.engine.options import INPUTS, Conversations

if TYPE_CHECKING:
    from walkaway.core.job import Job


def pressure(
    job: "Job",
    simulator: Annotated[
        str | None, typer.Option(metavar="NAME", help="A [simulators.NAME] entry. [default: all of them]")
    ] = None,
    conversations: Conversations = PRESSURE_CONVERSATIONS,
) -> Work:
    """Check that a worse turn of the agent's makes a simulator less willing to buy."""
    from walkaway.commands.pressure.pressure_result import pressure_plan

    known = job.settings.simulators
    if simulator is not None and simulator not in known:
        raise InputError(
            f"--simulator: the settings have no [simulators.{simulator}], only {', '.join(known)}."
        )
    chosen = {simulator: known[simulator]} if simulator else known
    job = job.with_settings(simulators=chosen, second_perceiver=None)
    return Work(job, lambda run: pressure_plan(run, conversations))


def _worst(result: Stored) -> Verdicts:
    tests = [*result["tests"], *result.get("sellers", ())]
    best_first = sorted(tests, key=lambda test: -WORST_FIRST.index(test["verdict"]))
    return {test["simulator"]: test["verdict"] for test in best_first}


_LAYOUT = "walkaway.commands.pressure.pressure_result:LAYOUT"
COMMANDS = [Command("simulator pressure", pressure, "pressure", _LAYOUT, INPUTS, verdicts=_worst)]
