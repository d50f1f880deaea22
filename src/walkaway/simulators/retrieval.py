"""Simulators that repeat what another customer really did. They call no model."""

from walkaway.dialogue import SimulatedTurn, Situation
from walkaway.fitting.fit import Fit
from walkaway.fitting.precedents import Precedent
from walkaway.simulators.fitted import Asker, Briefing, FittedSimulator, lots, sources_of


class RetrievalSimulator(FittedSimulator):
    """The move made in the most similar situation."""

    model = None
    can_leave = True

    def __init__(self) -> None:
        self.prompts = {}

    def prepare(self, fit: Fit) -> None:
        fit.precedents.prepare()

    async def _reply(
        self, situation: Situation, seed: int, asker: Asker, briefing: Briefing
    ) -> SimulatedTurn:
        found = self._choose(situation, seed, briefing.fit)
        return SimulatedTurn("answered" if found.text else "left", found.text, quotes=sources_of([found]))

    def _choose(self, situation: Situation, seed: int, fit: Fit) -> Precedent:
        return fit.precedents.nearest(situation, 1, lots(seed))[0]


class BlindSimulator(RetrievalSimulator):
    """A move drawn at random: the right shares, whatever was said. It is the baseline to beat."""

    def prepare(self, fit: Fit) -> None:
        """It looks nothing up."""

    def _choose(self, situation: Situation, seed: int, fit: Fit) -> Precedent:
        return fit.precedents.all[int(lots(seed).choice(fit.precedents.like(situation)))]
