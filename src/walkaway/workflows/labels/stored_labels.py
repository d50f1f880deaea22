"""People's labels in the store, kept per perceiver."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from walkaway.core.digest import digest
from walkaway.core.turns import DEPTH, Turn
from walkaway.stats.labellers import PeopleAgreement, compare_with_people
from walkaway.store.database import Store
from walkaway.workflows.labels.labelled_turns import LabelledTurn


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


def sheet_labels(store: Store, key: str, run_id: str) -> pd.DataFrame:
    """A row for each of the run's turns that people labelled on a sheet, as `correct_bias` takes them."""
    query = (
        "from people_labels where perceiver_key = ? "
        "and conversation_id in (select conversation_id from run_conversations where run_id = ?) order by all"
    )
    labels = store.execute(query, key, run_id).df()
    if labels.empty:
        return labels
    rows = store.frame("results/sheet_draws", run_id=run_id)
    rows["is_simulated"] = rows["simulator"].notna()
    rows["turn_id"] = pd.Series(map(_turn_id, rows.to_dict("records")), dtype=str)
    # A plain table may name a real turn that is also on a sheet, and the store does not say which of the two
    # a label came from. So a labeller counts only if they had a sheet, and labelled nothing outside one.
    is_on_sheet = labels["is_simulated"] | labels["turn_id"].isin(rows["turn_id"])
    by_labeller = labels.assign(is_on_sheet=is_on_sheet).groupby("labeller")
    labels = labels[
        by_labeller["is_simulated"].transform("any") & by_labeller["is_on_sheet"].transform("all")
    ]
    # The mean, since a majority would leave out the hardest turns.
    depths = (
        pd.DataFrame(
            {"depth": labels["stage"].map(DEPTH), "perceived_depth": labels["perceived_stage"].map(DEPTH)},
            dtype=float,
        )
        .groupby(labels["turn_id"])
        .mean()
    )
    rows = rows.join(depths, on="turn_id").dropna(subset=["weight", "perceived_depth"])
    return rows.drop_duplicates(["probe_id", "simulator"])


def _turn_id(row: Mapping[Any, Any]) -> str | None:
    if pd.isna(row["text"]):
        return None
    prefix = tuple(Turn(**turn) for turn in json.loads(row["prefix"]))
    return LabelledTurn(row["conversation_id"], None, "", prefix, row["text"], row["is_simulated"]).turn_id
