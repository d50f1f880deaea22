"""What a night adds to an audit's result."""

from dataclasses import dataclass
from datetime import datetime

from walkaway.stats.bootstrap import Estimate


@dataclass(frozen=True)
class Night:
    run_id: str
    simulator: str
    series_id: str
    window_start: datetime
    window_end: datetime
    verdict: str
    fewest_conversations: int
    marginal_bias: Estimate | None
    delta: Estimate | None
    is_drifting: bool = False


@dataclass(frozen=True)
class Alert:
    kind: str  # verdict, drift, stale_logs or stale_payments
    simulator: str | None
    message: str


@dataclass(frozen=True)
class NightReview:
    window_start: datetime
    window_end: datetime
    alerts: list[Alert]
    history: list[Night]
    notes: list[str]
