"""What the steps of a run of whole conversations share, beside the session."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.workflows.agent import Agent
from walkaway.workflows.converse.episodes import Episode

_table: ContextVar["Table"] = ContextVar("walkaway_table")


@dataclass
class Table:
    agents: dict[str, Agent]
    openings: dict[str, LabelledConversation] = field(default_factory=dict)
    trials: list[Episode] = field(default_factory=list)

    def in_order(self) -> list[Episode]:
        """Batches end in any order, but pairings follow one another."""
        pairings = list(dict.fromkeys((episode.agent, episode.simulator) for episode in self.trials))
        return sorted(
            self.trials,
            key=lambda episode: (
                pairings.index((episode.agent, episode.simulator)),
                episode.conversation_id,
                episode.number,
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
