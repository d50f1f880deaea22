"""The hook that every perceiver uses."""

from collections.abc import Sequence
from typing import Protocol

from walkaway.core.turns import Label, Turn
from walkaway.llm.calls import Ask, Model

TOO_LONG = "too_long"


class Perceiver(Protocol):
    """Reads one turn in its context. Nothing that it is given says whether the turn is real."""

    model: Model
    languages: frozenset[str] | None  # None: any
    is_stand_in: bool
    prompts: dict[str, str]  # recorded with the run

    async def label(self, prefix: Sequence[Turn], text: str, ask: Ask, later: Sequence[Turn] = ()) -> Label:
        """Label the customer turn `text`. Only the look-ahead check passes the `later` turns.

        A prefix past the model's context gives `lost_reason=TOO_LONG`; the caller shortens it for both sides.
        """
        ...

    async def tactic(self, prefix: Sequence[Turn], ask: Ask) -> str | None:
        """The tactic of the agent turn that ends `prefix`, or None if it cannot be read."""
        ...
