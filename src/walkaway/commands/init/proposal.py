"""Guess the columns that a file's own names do not give away."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import pandas as pd

from walkaway.commands.init.nested import guess_nested
from walkaway.commands.init.sides import Sides
from walkaway.commands.init.value_guesses import (
    address_score,
    as_frame,
    filled_cells,
    role_score,
    text_score,
    time_score,
)
from walkaway.core.settings.sources import AnySource, LogSource, PaymentSource
from walkaway.ingestion.column_names import bare
from walkaway.ingestion.columns import map_table
from walkaway.ingestion.document import Document
from walkaway.ingestion.reader import read_document
from walkaway.ingestion.rows import Table, named_rows

_ROWS_LOOKED_AT = 50_000


@dataclass
class Proposal:
    """One `[[logs]]`, `[[payments]]` or `[[profiles]]` entry."""

    kind: str
    path: str
    form: str
    rows: pd.DataFrame | None = None
    columns: dict[str, str] = field(default_factory=dict)
    guessed: set[str] = field(default_factory=set)
    where: dict[str, list[str]] = field(default_factory=dict)
    sides: Sides = field(default_factory=Sides)
    timezone: str | None = None  # for times that carry none
    needs_timezone: bool = False

    def entry(self) -> dict[str, Any]:
        given = {"path": self.path, "columns": self.columns, "where": self.where}
        given |= {"roles": self.sides.roles, "timezone": self.timezone or ""}
        return {key: value for key, value in given.items() if value}

    def values(self, standard: str) -> set[str]:
        column = self.columns.get(standard)
        if self.rows is None or column not in self.rows:
            return set()
        return set(self.rows[column].str.lower()) - {""}


def propose(document: Document, source: AnySource, ids: dict[str, set[str]]) -> Proposal:
    """`ids` holds the logs' conversation and customer ids, by which another table's join is found."""
    content = read_document(document, source, Counter())
    proposal = Proposal(source.kind, str(source.path), content.form)
    # A format that knows the product's columns needs none named, and naming one could hide the others.
    if not isinstance(content, Table) or content.is_converted or not content.header:
        return proposal
    if content.layout.columns.keys() - {"role"} or content.layout.is_from_shop:
        return proposal
    # The status is looked for here, so its absence need not stop anything yet.
    mapped = map_table(content, source, document, Counter(), insists=False)
    first_rows = islice(named_rows(content.header, content.batches), _ROWS_LOOKED_AT)
    proposal.rows = rows = as_frame([row for _, row in first_rows], content.header)
    found = {name: column for name in type(source.columns).model_fields if (column := mapped.column(name))}
    if (
        isinstance(source, LogSource)
        and not {"role", "content"} <= found.keys()
        and (nested := guess_nested(rows))
    ):
        proposal.columns, proposal.where = nested
        proposal.guessed = set(proposal.columns)
        return proposal
    proposal.columns = {name: column for name, column in found.items() if len(mapped.standard[name]) == 1}
    if content.layout.roles and "role" in content.layout.columns:
        proposal.columns.pop("role", None)  # found by its values, whose meaning is then known too
    # Left unnamed, a column such as session_id is used only if it matches the logs.
    is_in_doubt = "customer_id" in found and bare(found.get("conversation_id", "")) != "conversationid"
    if isinstance(source, PaymentSource) and is_in_doubt:
        proposal.columns.pop("conversation_id", None)

    def guess(standard: str, score: Callable[[pd.Series], float], among: Mapping[str, pd.Series]) -> None:
        scores = {name: score(cells) for name, cells in among.items() if name not in found.values()}
        free = {name: points for name, points in scores.items() if points > 0}
        if standard not in found and free:
            found[standard] = proposal.columns[standard] = max(free, key=free.__getitem__)
            proposal.guessed.add(standard)

    filled = filled_cells(rows)
    if isinstance(source, LogSource):
        guess("timestamp", time_score, filled)
        guess("role", role_score, filled)
        guess("content", text_score, filled)
        repeated = {name: cells for name, cells in filled.items() if 1 < cells.nunique() <= len(rows) / 2}
        # Of the columns that stay the same from row to row, the conversation has the most values.
        steady = {
            name: cells for name, cells in repeated.items() if (rows[name] == rows[name].shift()).mean() > 0.4
        }
        guess("conversation_id", pd.Series.nunique, steady or repeated)
        guess("customer_id", address_score, filled)
        return proposal
    for standard, known in ids.items():
        guess(standard, lambda cells, known=known: cells.str.lower().isin(known).mean() - 0.2, filled)  # type: ignore[misc]
    if isinstance(source, PaymentSource):
        guess("paid_at", time_score, filled)
        guess("status", lambda cells: cells.str.contains("(?i)paid|succe|fail").mean() - 0.5, filled)
    return proposal
