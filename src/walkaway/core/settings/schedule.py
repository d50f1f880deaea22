"""Settings of the nightly run and its alerts."""

from pydantic import Field

from walkaway.core.settings.section import Section, Variable
from walkaway.core.settings.sources import Zone


class Nightly(Section):
    cron: str = "0 3 * * *"
    """When `walkaway serve` starts the nightly run, as a cron expression."""
    timezone: Zone = "UTC"
    """The time zone of that schedule."""
    days: float = Field(28, gt=0, le=3650)
    """Each night audits a rolling window of this many days, among conversations whose outcome is settled."""
    min_conversations: int = Field(10, ge=1)
    """The night is skipped if the window has fewer buyers than this, or fewer non-buyers."""


class Alerts(Section):
    webhook_env: Variable | None = None
    """Environment variable that holds the address for alerts: a webhook's, or Apprise's. It is usually secret."""
    stale_days: float = Field(3, gt=0, le=3650)
    """Logs or payments that end more than this many days ago are stale, and raise an alert."""
    drift_z: float = Field(2.8, gt=0)
    """A drift alert is raised when marginal bias is this many standard errors from the preceding window's."""
