"""The labelled turns that the embedded perceiver was taught, and their place in the store."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from walkaway.core.clock import now
from walkaway.core.turns import Turn, turns_from_json
from walkaway.store.database import Store
from walkaway.store.scrub import request_scrub


@dataclass(frozen=True)
class TaughtTurn:
    turn_id: str
    conversation_id: str
    customer_key: str | None
    is_simulated: bool
    prefix: tuple[Turn, ...]
    text: str
    stage: str
    is_by_people: bool  # else a language model gave the stage

    @property
    def owner(self) -> str:
        return self.customer_key or self.conversation_id


def read_taught_turns(store: Store) -> list[TaughtTurn]:
    return [
        TaughtTurn(**{**row, "prefix": turns_from_json(row["prefix"])})
        for row in store.records("labelling/taught_turns")
    ]


def replace_taught_turns(store: Store, turns: Sequence[TaughtTurn]) -> None:
    """A turn that stays keeps its age, which retention may go by."""
    ages, today = dict(store.execute("select turn_id, taught_at from taught_turns").fetchall()), now()
    rows = [
        {
            **row,
            "prefix": json.dumps(row["prefix"], ensure_ascii=False),
            "taught_at": ages.get(row["turn_id"], today),
        }
        for row in map(asdict, turns)
    ]
    with store.transaction():
        if store.value("delete from taught_turns"):
            request_scrub(store)  # retention cannot find text that no row holds any more
        store.insert("taught_turns", rows)
        store.run("labelling/link_taught_quotes")
