"""Settings of the nightly run and its alerts."""

from pydantic import Field

from walkaway.core.settings.section import Section
from walkaway.core.settings.sources import Zone


class Nightly(Section):
    cron: str = "0 3 * * *"
    """When `walkaway serve` starts it."""
    timezone: Zone = "UTC"
    """The zone of that schedule."""
    days: float = Field(28, gt=0, le=3650)
    """Length of the rolling window of settled conversations."""
    min_conversations: int = Field(10, ge=1)
    """With fewer buyers or non-buyers in the window, the night is skipped."""


class Alerts(Section):
    webhook_env: str | None = Field(None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    """Environment variable that holds the address to post alerts to. Such addresses are usually secret."""
    stale_days: float = Field(3, gt=0, le=3650)
    """Logs or payments that end longer ago than this are stale."""
    drift_z: float = Field(2.8, gt=0)
    """Marginal bias has drifted when it is this many standard errors from the preceding window's."""
