"""What a night adds to an audit's result."""

from dataclasses import dataclass, field
from datetime import datetime

from walkaway.stats.bootstrap import Estimate

MISSING_SOURCE = "missing_source"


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
    kind: str  # verdict, drift, stale_logs, stale_payments or missing_source
    simulator: str | None
    message: str


@dataclass(frozen=True)
class NightReview:
    window_start: datetime
    window_end: datetime
    alerts: list[Alert]
    history: list[Night]
    notes: list[str]
    ongoing: list[Alert] = field(default_factory=list)  # about the input; an earlier night raised them
