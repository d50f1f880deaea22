"""Measure the criteria, and hold each figure against its bound."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from traceback import format_exc
from typing import Literal

from scipy.stats import norm

from walkaway.core.errors import InputError
from walkaway.core.settings.bounds import CRITERIA
from walkaway.stats.bootstrap import CRITERION_LEVEL, Draws, Estimate
from walkaway.stats.criteria.criterion import Criterion
from walkaway.stats.labelled_probes import Figure, LabelledProbes

_POWER = 0.80  # what "would probably settle it" means
_MOST_CONVERSATIONS = 1_000_000

Status = Literal["pass", "fail", "inconclusive", "uninformative"]


@dataclass(frozen=True)
class Bounded:
    name: str
    draws: Draws
    low: float | None
    high: float
    criterion: Criterion
    untestable: str | None = None  # why these logs cannot test it


@dataclass(frozen=True)
class Assessment:
    name: str
    status: Status
    value: Estimate | None  # with its 90% interval
    bound_low: float | None
    bound_high: float
    conversations_needed: int | None = None
    reason: str | None = None
    description: str = ""  # what the criterion asks


def bounded_figures(probes: LabelledProbes) -> dict[str, Bounded]:
    """The figures of every criterion that has a bound, by name."""
    bounded: dict[str, Bounded] = {}
    for name, bound in probes.bounds.items():
        criterion: Criterion = CRITERIA[name]
        for part, figure in _measure(name, criterion, probes).items():
            if part in bounded:
                raise InputError(f"The criterion {name} gives a figure named {part}, and so does another.")
            bounded[part] = Bounded(part, figure.draws, *criterion.ends(bound), criterion, figure.untestable)
    return bounded


def _measure(name: str, criterion: Criterion, probes: LabelledProbes) -> dict[str, Figure]:
    try:
        result = criterion.measure(probes)
    except Exception as error:
        if name in CRITERIA.built_in:
            raise
        # The error's own words may quote a customer, so they stay out of the message.
        raise InputError(f"The criterion {name} raised {type(error).__name__}.", format_exc()) from None
    parts = result if isinstance(result, Mapping) else {name: result}
    figures = {part: value if isinstance(value, Figure) else Figure(value) for part, value in parts.items()}
    if not figures or not all(probes.resampler.has_drawn(figure.draws) for figure in figures.values()):
        raise InputError(f"The criterion {name} must return draws, such as those from probes.mean(values).")
    return figures


def assess(bounded: Bounded, conversations: int) -> Assessment:
    value = Estimate.of(bounded.draws, CRITERION_LEVEL)
    low, high = -math.inf if bounded.low is None else bounded.low, bounded.high
    status: Status = "inconclusive"
    needed = reason = None
    if value is not None and value.low is not None and value.high is not None:
        if low <= value.low and value.high <= high:
            status = "pass"
        elif value.low > high or value.high < low:
            status = "fail"
        else:
            margin = min(abs(value.estimate - low), abs(value.estimate - high))
            needed = _conversations_needed(conversations, value.high - value.low, margin)
    if bounded.untestable and not (bounded.criterion.can_fail_when_uninformative and status == "fail"):
        status, needed, reason = "uninformative", None, bounded.untestable
    return Assessment(
        bounded.name, status, value, bounded.low, high, needed, reason, bounded.criterion.description
    )


def _conversations_needed(conversations: int, width: float, margin: float) -> int | None:
    """The sample at which the interval would clear the nearest bound, if the estimate is the truth."""
    z = norm.ppf((1 + CRITERION_LEVEL) / 2)
    required = conversations * ((z + norm.ppf(_POWER)) * width / (2 * z)) ** 2
    if required >= _MOST_CONVERSATIONS * margin**2:
        return None
    needed = max(required / margin**2, conversations + 1)
    step = 10 ** max(0, math.floor(math.log10(needed)) - 1)
    return int(math.ceil(needed / step) * step)
