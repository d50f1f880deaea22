"""What a run asked of each model."""

from dataclasses import dataclass, field

from walkaway.models.calls import Reply


@dataclass
class Tally:
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0


@dataclass
class Usage:
    model: str
    identity: str
    made: Tally = field(default_factory=Tally)
    cached: Tally = field(default_factory=Tally)
    failed: int = 0
    returned_names: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, reply: Reply, is_cached: bool) -> None:
        tally = self.cached if is_cached else self.made
        tally.calls += 1
        tally.prompt_tokens += reply.prompt_tokens or 0
        tally.completion_tokens += reply.completion_tokens or 0
        if reply.model and reply.model not in self.returned_names:
            self.returned_names.append(reply.model)
        self.notes.extend(note for note in reply.notes if note not in self.notes)


@dataclass(frozen=True)
class CallCounts:
    made: int
    cached: int
    failed: int

    @classmethod
    def of(cls, usages: list[Usage]) -> "CallCounts":
        return cls(
            made=sum(usage.made.calls for usage in usages),
            cached=sum(usage.cached.calls for usage in usages),
            failed=sum(usage.failed for usage in usages),
        )
