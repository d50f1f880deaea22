"""Simulators that repeat what another customer really did. They call no model."""

from walkaway.core.turns import SimulatedTurn, Situation
from walkaway.simulators.fitted import Asker, FitInputs, FittedSimulator, seeded_random, sources_of
from walkaway.simulators.fitting.cross_fit import Fit
from walkaway.simulators.fitting.real_replies import RealReply


class RetrievalSimulator(FittedSimulator):
    """The move made in the most similar situation."""

    model = None
    can_leave = True

    def __init__(self) -> None:
        self.prompts = {}

    def prepare(self, fit: Fit) -> None:
        fit.precedents.prepare()

    async def _reply(self, situation: Situation, seed: int, asker: Asker, inputs: FitInputs) -> SimulatedTurn:
        found = self._choose(situation, seed, inputs.fit)
        return SimulatedTurn("answered" if found.text else "left", found.text, quotes=sources_of([found]))

    def _choose(self, situation: Situation, seed: int, fit: Fit) -> RealReply:
        return fit.precedents.nearest(situation, 1, seeded_random(seed))[0]


class BlindSimulator(RetrievalSimulator):
    """A move drawn at random: the right shares, whatever was said. It is the baseline to beat."""

    def prepare(self, fit: Fit) -> None:
        """It looks nothing up."""

    def _choose(self, situation: Situation, seed: int, fit: Fit) -> RealReply:
        return fit.precedents.all[int(seeded_random(seed).choice(fit.precedents.like(situation)))]
