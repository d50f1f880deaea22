"""People's labels in the store, kept per perceiver."""

from collections.abc import Mapping, Sequence
from typing import Any

from walkaway.core.digest import digest
from walkaway.stats.labellers import PeopleAgreement, compare_with_people
from walkaway.store.database import Store


def perceiver_key(identity: str, prompts: Mapping[str, str]) -> str:
    """Other weights or other words make another instrument, which has to be checked anew."""
    return digest(identity, dict(prompts))


def replace_labels(store: Store, key: str, rows: Sequence[Mapping[str, Any]]) -> None:
    """Adding to earlier labels would count a renamed sheet as a second person who always agrees."""
    with store.transaction():
        store.execute("delete from people_labels where perceiver_key = ?", key)
        store.insert("people_labels", [{**row, "perceiver_key": key} for row in rows])


def stored_agreement(store: Store, key: str) -> PeopleAgreement | None:
    query = "select *, customer_key as customer_id from people_labels where perceiver_key = ? order by all"
    labels = store.execute(query, key).df()
    return None if labels.empty else compare_with_people(labels)
