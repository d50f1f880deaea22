"""What a run asked of each model, and what that cost."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from walkaway.llm.calls import Reply


@dataclass
class Tally:
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float | None = None  # None: the model has no prices
    cached_tokens: int = 0  # of the prompt tokens, those that the provider's own cache held


@dataclass
class Usage:
    model: str
    identity: str
    made: Tally = field(default_factory=Tally)
    cached: Tally = field(default_factory=Tally)  # its cost is what the cache saved
    failed: int = 0
    returned_names: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_endpoint: bool = False
    capped: int = 0  # replies that reached their token cap

    def add(self, reply: Reply, is_cached: bool, cost: float | None = None) -> None:
        tally = self.cached if is_cached else self.made
        tally.calls += 1
        tally.prompt_tokens += reply.prompt_tokens or 0
        tally.completion_tokens += reply.completion_tokens or 0
        tally.cached_tokens += reply.cached_tokens or 0
        self.capped += reply.finish_reason == "length"
        if cost is not None:
            tally.cost = (tally.cost or 0) + cost
        if reply.model and reply.model not in self.returned_names:
            self.returned_names.append(reply.model)
        self.add_notes(reply.notes)

    def add_notes(self, notes: Iterable[str]) -> None:
        self.notes.extend(note for note in notes if note not in self.notes)


@dataclass(frozen=True)
class CallCounts:
    made: int
    cached: int
    failed: int
    cost: float | None = None  # of the calls made
    saved: float | None = None  # what the cached ones would have cost

    @classmethod
    def of(cls, usages: list[Usage]) -> "CallCounts":
        endpoints = [usage for usage in usages if usage.is_endpoint]
        return cls(
            made=sum(usage.made.calls for usage in usages),
            cached=sum(usage.cached.calls for usage in usages),
            failed=sum(usage.failed for usage in usages),
            cost=total_cost(usage.made.cost for usage in endpoints),
            saved=total_cost(usage.cached.cost for usage in endpoints),
        )


def total_cost(costs: Iterable[float | None]) -> float | None:
    """None unless every part is known, since a part of the bill would be read as the whole."""
    parts = list(costs)
    return round(sum(filter(None, parts)), 6) if parts and None not in parts else None


def show_cost(cost: float) -> str:
    """With no currency sign: costs are in whatever unit the prices were given."""
    return f"{cost:,.2f}" if cost >= 1 or cost == 0 else f"{cost:.4f}"
