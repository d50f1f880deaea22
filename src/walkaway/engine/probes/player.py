"""One simulator, standing in for the customers of a run."""

from dataclasses import replace

from walkaway.core.turns import SimulatedTurn, Situation
from walkaway.engine.context import RunContext
from walkaway.simulators.fitted import Asker, FitInputs, FittedSimulator
from walkaway.simulators.fitting.cross_fit import CrossFit
from walkaway.simulators.forecast import Forecast
from walkaway.simulators.prompted import PromptedSimulator
from walkaway.simulators.tools import ToolUse
from walkaway.text.masking import mask


class Player:
    """The one place where a simulator is given a fit or an outcome."""

    def __init__(self, context: RunContext, name: str, fits: CrossFit | None) -> None:
        self._simulator = context.participants.simulators[name]
        self._fits = fits
        self._is_masked = context.settings.privacy.mask
        self._outcomes: dict[str, bool] = {}
        if context.settings.simulators[name].hidden_intent:
            query = "select conversation_id, is_buyer from run_conversations where run_id = ?"
            self._outcomes = {
                one.conversation_id: one.is_buyer for one in (fits.conversations if fits else ())
            }
            self._outcomes |= dict(context.store.execute(query, context.run_id).fetchall())

    async def reply(
        self,
        conversation_id: str,
        situation: Situation,
        seed: int,
        asker: Asker,
        goal: str | None = None,
        tools: ToolUse | None = None,
    ) -> SimulatedTurn:
        simulator = self._simulator
        if isinstance(simulator, FittedSimulator):
            turn = await simulator.reply(situation, seed, asker, self._inputs(conversation_id, goal, tools))
        elif goal and isinstance(simulator, PromptedSimulator):
            turn = await simulator.reply(situation, seed, asker(simulator.model), {"goal": goal}, tools)
        else:
            told = replace(situation, profile={**situation.profile, "goal": goal}) if goal else situation
            turn = await simulator.reply(told, seed, asker(simulator.model))
        # An unmasked address would also tell the perceiver which side is simulated.
        return replace(turn, text=mask(turn.text)) if turn.text and self._is_masked else turn

    def forecast(self, conversation_id: str, situation: Situation, goal: str | None = None) -> Forecast:
        """It needs fits, whatever the simulator's kind."""
        inputs = self._inputs(conversation_id, goal)
        if isinstance(self._simulator, FittedSimulator):
            return self._simulator.forecast(situation, inputs)
        return Forecast(inputs.fit, situation)

    def _inputs(self, conversation_id: str, goal: str | None, tools: ToolUse | None = None) -> FitInputs:
        assert self._fits is not None
        fit = self._fits.without_customer_of(conversation_id)
        return FitInputs(fit, self._outcomes.get(conversation_id), goal, tools)
