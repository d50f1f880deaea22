"""A probe: one moment of a real conversation, and what the customer really did next."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from walkaway.core.digest import digest
from walkaway.core.turns import Situation, turns_from_json
from walkaway.store.database import Store, as_records


@dataclass(frozen=True)
class Probe:
    conversation_id: str
    customer_turn: int
    situation: Situation
    real_text: str | None  # None: the customer never answered

    @cached_property
    def probe_id(self) -> str:
        return digest(asdict(self))

    def as_row(self) -> dict[str, Any]:
        return {
            "probe_id": self.probe_id,
            "conversation_id": self.conversation_id,
            "customer_turn": self.customer_turn,
            "prefix": json.dumps([asdict(turn) for turn in self.situation.prefix], ensure_ascii=False),
            "profile": json.dumps(self.situation.profile, ensure_ascii=False),
            "language": self.situation.language,
            "real_text": self.real_text,
        }

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "Probe":
        prefix = turns_from_json(row["prefix"])
        situation = Situation(prefix, json.loads(row["profile"]), row["language"])
        return cls(row["conversation_id"], row["customer_turn"], situation, row["real_text"])


def probe_ids_of(store: Store, run_id: str, unanswered_by: str = "") -> list[str]:
    """In conversation order, so that a model's prompt cache meets each prefix's beginning again."""
    query = (
        "select probe_id from run_probes join probes using (probe_id) "
        "anti join (from simulated_turns where simulator = ?) using (run_id, probe_id) "
        "where run_id = ? order by conversation_id, customer_turn"
    )
    return [probe_id for (probe_id,) in store.execute(query, unanswered_by, run_id).fetchall()]


def read_probes(store: Store, probe_ids: Sequence[str]) -> dict[str, Probe]:
    query = (
        "from probes where probe_id in (select unnest(?::varchar[])) order by conversation_id, customer_turn"
    )
    rows = as_records(store.execute(query, list(probe_ids)))
    return {row["probe_id"]: Probe.from_row(row) for row in rows}
