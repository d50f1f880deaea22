"""The hook that every simulator uses."""

from typing import Protocol

from walkaway.core.turns import SimulatedTurn, Situation
from walkaway.llm.calls import Ask, Model


class Simulator(Protocol):
    """Plays the customer for one turn."""

    model: Model
    prompts: dict[str, str]  # template texts, recorded with the run
    can_leave: bool

    async def reply(self, situation: Situation, seed: int, ask: Ask) -> SimulatedTurn:
        """The customer's next turn. `ask` is `model` behind the cache.

        A call that fails or gives no usable turn is a lost turn, not an exception.
        """
        ...
