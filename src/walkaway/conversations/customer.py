"""A simulator in the part of one customer."""

from dataclasses import dataclass, replace

from walkaway.core.turns import SimulatedTurn, Situation
from walkaway.simulators.fitted import Asker, FitInputs, FittedSimulator
from walkaway.simulators.fitting.cross_fit import Fit
from walkaway.simulators.forecast import Forecast
from walkaway.simulators.prompted import PromptedSimulator
from walkaway.simulators.simulator import Simulator
from walkaway.simulators.tools import ToolUse
from walkaway.text.masking import mask


@dataclass(frozen=True)
class Customer:
    simulator: Simulator | FittedSimulator
    fit: Fit | None  # None only with no logs, and then the simulator is not a fitted one
    goal: str | None = None
    is_buyer: bool | None = None  # a hidden intent
    is_masked: bool = False
    seed: int | None = None  # lasts for a conversation; single turns have none
    only_quotes: bool = False  # see FitInputs

    async def reply(
        self,
        situation: Situation,
        seed: int,
        asker: Asker,
        tools: ToolUse | None = None,
        forecast: Forecast | None = None,
    ) -> SimulatedTurn:
        simulator, goal = self.simulator, self.goal
        if isinstance(simulator, FittedSimulator):
            inputs = replace(self._inputs(tools), forecast=forecast)
            turn = await simulator.reply(situation, seed, asker, inputs)
        elif goal and isinstance(simulator, PromptedSimulator):
            turn = await simulator.reply(situation, seed, asker(simulator.model), {"goal": goal}, tools)
        else:
            told = replace(situation, profile={**situation.profile, "goal": goal}) if goal else situation
            turn = await simulator.reply(told, seed, asker(simulator.model))
        # An unmasked address would tell the perceiver which side is simulated. A goal's details are for the agent.
        return replace(turn, text=mask(turn.text)) if turn.text and self.is_masked and not goal else turn

    def forecast(self, situation: Situation) -> Forecast:
        """It needs a fit, whatever the simulator's kind."""
        inputs = self._inputs()
        if isinstance(self.simulator, FittedSimulator):
            return self.simulator.forecast(situation, inputs)
        return Forecast(inputs.fit, situation)

    def _inputs(self, tools: ToolUse | None = None) -> FitInputs:
        assert self.fit is not None
        return FitInputs(self.fit, self.is_buyer, self.goal, tools, self.seed, self.only_quotes)
