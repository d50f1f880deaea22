"""What the steps of a run of whole conversations share, beside the session."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from walkaway.fitting.lessons import Lesson
from walkaway.trials.agents import Agent
from walkaway.trials.playing import Trial

_table: ContextVar["Table"] = ContextVar("walkaway_table")


@dataclass
class Table:
    agents: dict[str, Agent]
    openings: dict[str, Lesson] = field(default_factory=dict)
    trials: list[Trial] = field(default_factory=list)

    def in_order(self) -> list[Trial]:
        """Batches end in any order, but pairings follow one another."""
        pairings = list(dict.fromkeys((trial.agent, trial.simulator) for trial in self.trials))
        return sorted(
            self.trials,
            key=lambda trial: (
                pairings.index((trial.agent, trial.simulator)),
                trial.conversation_id,
                trial.number,
            ),
        )


def current_table() -> Table:
    return _table.get()


@contextmanager
def open_table(agents: dict[str, Agent]) -> Iterator[None]:
    token = _table.set(Table(agents))
    try:
        yield
    finally:
        _table.reset(token)
