"""The tasks that only a backtest has."""

from walkaway.commands.backtest import held_out
from walkaway.commands.backtest.payment_check import chances_given
from walkaway.core.errors import InputError
from walkaway.engine.context import RunContext
from walkaway.engine.probes.player import Player
from walkaway.simulators.fitted import FittedSimulator
from walkaway.simulators.fitting.cross_fit import CrossFit
from walkaway.tasks.step import step

choose_agents = step("group the conversations by agent")(held_out.choose_agents)


@step("fit on the other agents")
def fit_on_others(context: RunContext, fits: CrossFit, has_outcomes: bool) -> dict[str, tuple[float, bool]]:
    """Returns the chances of payment that the fit gives the held-out conversations, with their outcomes."""
    ((name, simulator),) = context.participants.simulators.items()
    held = [conversation for conversation in fits.conversations if not conversation.fold]
    fit = fits.without_customer_of(held[0].conversation_id)
    if not fit.replies.all:
        raise InputError("Every customer met the same agent, so none is left to fit on when it is held out.")
    if isinstance(simulator, FittedSimulator):
        simulator.prepare(fit)
    return chances_given(Player(context, name, fits), held) if has_outcomes else {}
