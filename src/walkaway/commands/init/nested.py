"""Guess the paths in records that hold their messages in a list under names of their own."""

import re
from collections.abc import Callable
from typing import Any

import pandas as pd

from walkaway.commands.init.value_guesses import (
    address_score,
    as_frame,
    filled_cells,
    role_score,
    text_score,
    time_score,
)
from walkaway.ingestion.column_names import candidates
from walkaway.ingestion.json_values import decoded, leaves
from walkaway.ingestion.rows import RECORDS_LOOKED_AT, as_cell
from walkaway.ingestion.vocabulary import FALSE, TRUE

_OUTCOME = re.compile("paid|reward|success|convert|purchas|bought|deal|won|sold", re.IGNORECASE)
_CUSTOMER = re.compile(r"(customer|user|client|contact|visitor|buyer)[._]?(id|email)$", re.IGNORECASE)


def guess_nested(rows: pd.DataFrame) -> tuple[dict[str, str], dict[str, list[str]]] | None:
    """The columns, and a filter that keeps the list's messages and drops its other events."""
    records = [
        dict(leaves({str(name): decoded(cell) for name, cell in row.items()}))
        for row in rows.head(RECORDS_LOOKED_AT).to_dict("records")
    ]
    lists: dict[str, list[dict[str, Any]]] = {}
    for record in records:
        for path, value in record.items():
            if isinstance(value, list):
                lists.setdefault(path, []).extend(
                    dict(leaves(item)) for item in value if isinstance(item, dict)
                )
    found = [(path, *guess) for path, items in lists.items() if items and (guess := _in_messages(items))]
    if not found:
        return None
    path, _, columns, where = max(found, key=lambda guess: guess[1])

    outer = filled_cells(_plain_values(records))
    ids = [
        name
        for name, cells in outer.items()
        if cells.nunique() == len(records) and re.search("id$|key|ref", name, re.I)
    ]
    customers = [name for name, cells in outer.items() if _CUSTOMER.search(name) or address_score(cells) > 0]
    truths = [name for name, cells in outer.items() if set(cells.str.lower()) <= TRUE | FALSE]
    named = {
        "conversation_id": sorted(
            set(ids) - set(customers), key=lambda name: (name.count("."), len(name), name)
        ),
        "customer_id": customers,
        "paid": [name for name in truths if _OUTCOME.search(name)],
    }
    return {"messages": path, **{name: paths[0] for name, paths in named.items() if paths}, **columns}, where


def _in_messages(items: list[dict[str, Any]]) -> tuple[int, dict[str, str], dict[str, list[str]]] | None:
    """Also how many different texts the list holds, since a chat has more of them than a list of goods."""
    rows = _plain_values(items)
    if not (content := _best("content", text_score, rows)):
        return None
    has_text = rows[content] != ""
    where: dict[str, list[str]] = {}
    for name, cells in filled_cells(rows.drop(columns=content)).items():
        kinds = set(rows.loc[has_text, name])
        if not where and len(kinds) == 1 < cells.nunique() and has_text[rows[name].isin(kinds)].mean() > 0.9:
            where = {name: sorted(kinds)}
    said = rows[has_text].drop(columns=[content, *where])
    if not (role := _best("role", role_score, said)):
        return None
    time = _best("timestamp", time_score, said)
    return (
        rows[content].nunique(),
        {"role": role, "content": content, **({"timestamp": time} if time else {})},
        where,
    )


def _plain_values(records: list[dict[str, Any]]) -> pd.DataFrame:
    return as_frame(
        [
            {key: as_cell(value) for key, value in record.items() if not isinstance(value, list)}
            for record in records
        ]
    )


def _best(standard: str, score: Callable[[pd.Series], float], rows: pd.DataFrame) -> str | None:
    scores = {name: points for name, cells in filled_cells(rows).items() if (points := score(cells)) > 0}
    usual = [list(scores)[place] for place in candidates("logs", standard, list(scores))]
    return usual[0] if usual else max(scores, key=scores.__getitem__, default=None)
