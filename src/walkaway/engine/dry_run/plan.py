"""What a dry run returns. As JSON it is printed by `--dry-run --json`."""

from dataclasses import dataclass
from typing import Any

from walkaway.engine.dry_run.widths import Widths
from walkaway.engine.probes.sample_counts import Sampled
from walkaway.ingestion.counts import IngestResult


@dataclass(frozen=True)
class PlannedKind:
    """Tokens and cost are those of the calls still needed."""

    kind: str
    model: str
    needed: int
    cached: int
    estimated_prompt_tokens: int
    estimated_completion_tokens: int
    estimated_cost: float | None  # None: the model has no prices
    request: dict[str, Any]


@dataclass(frozen=True)
class PlannedCalls:
    needed: int
    cached: int


@dataclass(frozen=True)
class FirstLook:
    """The least that a growing audit does. The rest of its plan is the most."""

    conversations: int
    calls_needed: int


@dataclass(frozen=True, kw_only=True)
class Plan(IngestResult):
    sample: Sampled
    too_little_data: str | None
    calls: PlannedCalls
    kinds: list[PlannedKind]
    # Both are for all endpoints together, and None unless each has prices.
    estimated_cost: float | None
    estimated_cost_at_max_tokens: float | None
    expected_intervals: Widths | None
    is_dry_run: bool = True
    first_look: FirstLook | None = None
