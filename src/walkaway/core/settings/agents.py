"""Settings for whole conversations between a simulator and the user's agent."""

from typing import Self

from pydantic import Field, model_validator

from walkaway.core.settings.section import CallableName, Section


class AgentSettings(Section):
    model: str | None = None
    """A `[models.NAME]` entry that answers as your agent."""
    system: str | None = None
    """For `model`: the system prompt."""
    temperature: float | None = Field(None, ge=0, le=2)
    """For `model`: the sampling temperature. By default the endpoint chooses it."""
    max_tokens: int = Field(400, ge=1)
    """For `model`: the most tokens that a turn may have."""
    callable: CallableName | None = None
    """Your agent as a function, written `package.module:function`. It takes the messages and the profile, and
    returns the agent's turn, or `None` to end the chat.
    """
    version: str | None = Field(None, coerce_numbers_to_str=True)
    """The callable's version. A run that did not finish is resumed only with the same version and code."""

    @model_validator(mode="after")
    def _is_endpoint_or_callable(self) -> Self:
        if bool(self.model) == bool(self.callable):
            raise ValueError("an agent needs exactly one of model and callable")
        if self.callable and (self.system or self.temperature is not None):
            raise ValueError("system and temperature need model")
        return self


class Converse(Section):
    openings: int = Field(100, ge=2)
    """How many real conversations to take an opening from. The simulated conversations go on from there.
    `compare` starts with this many.
    """
    trials: int = Field(3, ge=1, le=1000)
    """How many conversations each simulator has with each agent from one opening, each with its own seed."""
    max_turns: int = Field(10, ge=2, le=100)
    """A conversation is stopped after this many customer turns, the opening included."""
    doublings: int = Field(4, ge=0, le=10)
    """How often `compare` may double its sample while its verdict is open. With 0 the size is fixed."""
    margin: float = Field(0.1, gt=0, lt=1)
    """For `compare`: the share of the baseline's revenue or sales that a candidate may lose, and still be no worse."""
