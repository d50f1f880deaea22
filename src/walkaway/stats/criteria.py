"""Hold one figure against its bound."""

import math
from dataclasses import dataclass
from typing import Literal

from scipy.stats import norm

from walkaway.core.settings.bounds import Criteria
from walkaway.stats.bootstrap import Draws, Estimate
from walkaway.stats.figures import Figures

LEVEL = 0.90
_POWER = 0.80  # what "would probably settle it" means
_MOST_CONVERSATIONS = 1_000_000

Status = Literal["pass", "fail", "inconclusive", "uninformative"]


@dataclass(frozen=True)
class Bounded:
    name: str
    draws: Draws
    low: float | None
    high: float
    ideal: float = 0
    untestable: str | None = None  # why these logs cannot test it


@dataclass(frozen=True)
class Criterion:
    name: str
    status: Status
    value: Estimate | None  # with its 90% interval
    bound_low: float | None
    bound_high: float
    conversations_needed: int | None = None
    reason: str | None = None


def bounded_figures(figures: Figures, criteria: Criteria, has_spots: bool) -> list[Bounded]:
    blind_excess = Estimate.of(figures.blind_delta - figures.reference_delta, LEVEL)
    is_lax = (
        blind_excess is not None
        and blind_excess.high is not None
        and blind_excess.high <= criteria.excess_delta
    )
    bounded = [
        Bounded("marginal_bias", figures.marginal_bias, -criteria.marginal_bias, criteria.marginal_bias),
        *(
            Bounded(
                f"{stage}_share",
                figures.simulated_shares[stage] - real,
                -criteria.stage_share,
                criteria.stage_share,
            )
            for stage, real in figures.real_shares.items()
        ),
        Bounded(
            "excess_delta",
            figures.excess_delta,
            None,
            criteria.excess_delta,
            untestable="even a blind simulator would pass" if is_lax else None,
        ),
        Bounded(
            "tracking",
            figures.tracking,
            *criteria.tracking,
            ideal=1,
            untestable=None if can_track(figures) else "the history is not shown to predict the real reply",
        ),
        Bounded(
            "exit_rate",
            figures.exit_rate,
            -criteria.exit_rate,
            criteria.exit_rate,
            untestable=None if has_spots else "there are no spot probes",
        ),
    ]
    return bounded + (
        [] if criteria.delta is None else [Bounded("delta", figures.delta, None, criteria.delta)]
    )


def can_track(figures: Figures) -> bool:
    covariance = Estimate.of(figures.real_covariance, LEVEL)
    return covariance is not None and covariance.low is not None and covariance.low > 0


def assess(bounded: Bounded, conversations: int) -> Criterion:
    value = Estimate.of(bounded.draws, LEVEL)
    low, high = -math.inf if bounded.low is None else bounded.low, bounded.high
    status: Status = "inconclusive"
    needed = None
    if value is not None and value.low is not None and value.high is not None:
        if low <= value.low and value.high <= high:
            status = "pass"
        elif value.low > high or value.high < low:
            status = "fail"
        else:
            margin = min(abs(value.estimate - low), abs(value.estimate - high))
            needed = _conversations_needed(conversations, value.high - value.low, margin)
    # A bound too lax to catch a blind simulator can still be broken, and that counts.
    if bounded.untestable and not (bounded.name == "excess_delta" and status == "fail"):
        shown = value if bounded.name == "excess_delta" else None
        return Criterion(bounded.name, "uninformative", shown, bounded.low, high, reason=bounded.untestable)
    return Criterion(bounded.name, status, value, bounded.low, high, needed)


def _conversations_needed(conversations: int, width: float, margin: float) -> int | None:
    """The sample at which the interval would clear the nearest bound, if the estimate is the truth."""
    z = norm.ppf((1 + LEVEL) / 2)
    required = conversations * ((z + norm.ppf(_POWER)) * width / (2 * z)) ** 2
    if required >= _MOST_CONVERSATIONS * margin**2:
        return None
    needed = max(required / margin**2, conversations + 1)
    step = 10 ** max(0, math.floor(math.log10(needed)) - 1)
    return int(math.ceil(needed / step) * step)
