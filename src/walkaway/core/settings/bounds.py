"""The bounds that a simulator must keep. They are fixed before the run, and printed with its result."""

from pydantic import Field, field_validator

from walkaway.core.settings.section import Section


class Criteria(Section):
    marginal_bias: float = Field(0.20, gt=0)
    """Marginal bias must lie within plus or minus this, in stages."""
    stage_share: float = Field(0.08, gt=0, lt=1)
    """Each stage's share, simulated minus real, must lie within plus or minus this (0.08 is 8 points)."""
    excess_delta: float = Field(0.15, gt=0)
    """Excess Δ must be at most this."""
    tracking: tuple[float, float] = (0.5, 1.5)
    """Tracking must lie between these."""
    exit_rate: float = Field(0.05, gt=0, lt=1)
    """The exit rate, simulated minus real, must lie within plus or minus this."""
    delta: float | None = Field(None, gt=0)
    """Δ itself must be at most this. Off unless set, since even a perfect simulator scores above zero."""

    @field_validator("tracking")
    @classmethod
    def _holds_the_ideal(cls, bounds: tuple[float, float]) -> tuple[float, float]:
        if not bounds[0] < 1 < bounds[1]:
            raise ValueError("must be a lower bound below 1 and an upper bound above 1")
        return bounds
