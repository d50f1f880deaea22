"""What the simulators that learn from real logs have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from walkaway.dialogue import SimulatedTurn, Situation
from walkaway.fitting.fit import Fit
from walkaway.fitting.precedents import Precedent
from walkaway.models.calls import Ask, Model, Reply, Request

# A model behind the cache, for each model that a simulator uses.
Asker = Callable[[Model], Ask]


@dataclass(frozen=True)
class Briefing:
    """What a fitted simulator is given beside the situation."""

    fit: Fit
    is_buyer: bool | None = None  # for the hidden-intent form alone
    goal: str | None = None  # from a harness; an audit gives none


class FittedSimulator(ABC):
    model: Model | None
    prompts: dict[str, str]
    can_leave: bool

    @abstractmethod
    def prepare(self, fit: Fit) -> None:
        """Do the slow part of the fitting now, and not while calls are waiting."""

    async def reply(self, situation: Situation, seed: int, asker: Asker, briefing: Briefing) -> SimulatedTurn:
        if not briefing.fit.precedents.all:
            return SimulatedTurn("lost", lost_reason="nothing_fitted")
        return await self._reply(situation, seed, asker, briefing)

    @abstractmethod
    async def _reply(
        self, situation: Situation, seed: int, asker: Asker, briefing: Briefing
    ) -> SimulatedTurn: ...


def lots(seed: int) -> np.random.Generator:
    return np.random.default_rng(seed % 2**63)


def sources_of(precedents: Iterable[Precedent]) -> tuple[str, ...]:
    return tuple(sorted({found.conversation_id for found in precedents if found.conversation_id}))


def quoting(ask: Ask, quotes: tuple[str, ...]) -> Ask:
    """Erasing one of these conversations must find the calls that were shown its words."""

    async def ask_quoting(request: Request) -> Reply:
        return await ask(replace(request, quotes=quotes))

    return ask_quoting


def last_turns(situation: Situation, count: int | None) -> Situation:
    return replace(situation, prefix=situation.prefix[-count:]) if count else situation
