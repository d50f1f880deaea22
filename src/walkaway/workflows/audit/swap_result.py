"""What a swap says, beside the audit of its two simulators."""

from dataclasses import dataclass

from walkaway.stats.closeness import Closeness


@dataclass(frozen=True, kw_only=True)
class Swap(Closeness):
    incumbent: str  # a key of the result's `simulators`, as is `candidate`
    candidate: str
    incumbent_model: str  # a [models] entry, as is `model`
    model: str
    baseline_run_id: str | None  # None: both were audited on fresh probes
    obstacles: list[str]  # what allows no "better" and no "equivalent"
    verdict_reason: str
    how_to_adopt: str
