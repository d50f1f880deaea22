"""Guess the columns and roles that a table's own names do not give away."""

import re
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import pyarrow as pa

from walkaway.core.settings.sources import AnySource, LogSource, PaymentSource
from walkaway.ingestion.columns import map_table
from walkaway.ingestion.document import Document
from walkaway.ingestion.reader import read_document
from walkaway.ingestion.rows import Table
from walkaway.ingestion.vocabulary import USUAL_SIDES

_ROWS_LOOKED_AT = 50_000
_TIME = re.compile(r".*\d\d?[:時]\d\d.*|1\d{9}(\d{3})?(\.\d+)?")
_CUSTOMER_WORDS = re.compile(
    "cust|client|visit|guest|shopper|buyer|prospect|kund|inbound|顧客|客|ユーザ|用户", re.IGNORECASE
)
_AGENT_WORDS = re.compile(
    "agent|staff|support|rep|advis|seller|bot|outbound|オペレ|店員|担当|客服|销售", re.IGNORECASE
)
_OTHER_WORDS = re.compile("system|event|notice|システム|系统", re.IGNORECASE)


@dataclass
class Proposal:
    """One `[[logs]]`, `[[payments]]` or `[[profiles]]` entry."""

    kind: str
    path: str
    form: str
    rows: pd.DataFrame | None = None
    columns: dict[str, str] = field(default_factory=dict)
    guessed: set[str] = field(default_factory=set)
    roles: dict[str, list[str]] = field(default_factory=dict)
    timezone: str | None = None  # for times that carry none
    needs_timezone: bool = False

    def entry(self) -> dict[str, Any]:
        given = {"path": self.path, "columns": self.columns, "roles": self.roles, "timezone": self.timezone}
        return {key: value for key, value in given.items() if value}

    def values(self, standard: str) -> set[str]:
        column = self.columns.get(standard)
        return set() if self.rows is None or column is None else set(self.rows[column].str.lower()) - {""}


def propose(document: Document, source: AnySource, ids: dict[str, set[str]]) -> Proposal:
    """`ids` holds the logs' conversation and customer ids, by which another table's join is found."""
    content = read_document(document, source)
    proposal = Proposal(source.kind, str(source.path), content.form)
    if not isinstance(content, Table) or content.is_converted or not content.header:
        return proposal
    # The status is looked for here, so its absence need not stop anything yet.
    mapped = map_table(content, source, document, insists=False)
    proposal.rows = rows = _first_rows(content)
    proposal.columns = {
        name: column for name in type(source.columns).model_fields if (column := mapped.column(name))
    }
    if content.is_from_shop:
        proposal.columns = {}  # naming one customer column would hide the others

    def guess(standard: str, scores: dict[str, float]) -> None:
        free = {
            name: score
            for name, score in scores.items()
            if score > 0 and name not in proposal.columns.values()
        }
        if standard not in proposal.columns and free and not content.is_from_shop:
            proposal.columns[standard] = max(free, key=free.__getitem__)
            proposal.guessed.add(standard)

    filled = {name: rows.loc[rows[name] != "", name] for name in rows if (rows[name] != "").any()}
    times = {name: cells.head(200).str.fullmatch(_TIME).mean() - 0.8 for name, cells in filled.items()}
    if isinstance(source, LogSource):
        guess("timestamp", times)
        guess("role", {name: _role_score(cells) for name, cells in filled.items()})
        guess("content", {name: _text_score(cells) for name, cells in filled.items()})
        repeated = {
            name: cells.nunique() for name, cells in filled.items() if 1 < cells.nunique() <= len(rows) / 2
        }
        # Of the columns that stay the same from row to row, the conversation has the most values.
        steady = {
            name: count for name, count in repeated.items() if (rows[name] == rows[name].shift()).mean() > 0.4
        }
        guess("conversation_id", dict(steady or repeated))
        guess("customer_id", {name: cells.str.contains("@").mean() - 0.8 for name, cells in filled.items()})
        proposal.roles = _guess_roles(rows, proposal.columns)
        return proposal
    for standard, known in ids.items():
        guess(standard, {name: cells.str.lower().isin(known).mean() - 0.2 for name, cells in filled.items()})
    if isinstance(source, PaymentSource):
        guess("paid_at", times)
        guess(
            "status",
            {name: cells.str.contains("(?i)paid|succe|fail").mean() - 0.5 for name, cells in filled.items()},
        )
    return proposal


def _first_rows(table: Table) -> pd.DataFrame:
    records: list[dict[str, str | None]] = []
    for _, *columns in table.batches:
        records += pa.table(dict(zip(table.header, columns, strict=True))).to_pylist()
        if len(records) >= _ROWS_LOOKED_AT:
            break
    rows = pd.DataFrame(records) if records else pd.DataFrame(columns=table.header)
    return rows.fillna("").astype(str).apply(lambda cells: cells.str.strip())


def _role_score(cells: pd.Series) -> float:
    """A few short values that keep changing from one row to the next."""
    is_fit = 2 <= cells.nunique() <= 6 and cells.str.len().max() <= 30
    return float((cells != cells.shift()).mean() - 0.3 - 0.02 * cells.nunique()) if is_fit else 0


def _text_score(cells: pd.Series) -> float:
    return float(cells.str.len().mean() * cells.str.len().std() * cells.nunique() / len(cells))


def _guess_roles(rows: pd.DataFrame, columns: dict[str, str]) -> dict[str, list[str]]:
    if not {"role", "content"} <= set(columns):
        return {}
    lengths = rows[columns["content"]].str.len().groupby(rows[columns["role"]]).mean().sort_values()
    sides: dict[str, str | None] = {}
    for value in filter(None, lengths.index):
        named = (("other", _OTHER_WORDS), ("agent", _AGENT_WORDS), ("customer", _CUSTOMER_WORDS))
        known = USUAL_SIDES.get(value.lower())
        sides[value] = known or next((side for side, words in named if words.search(value)), None)
    roles: dict[str, list[str]] = {}
    for value, side in sides.items():
        # With no better sign, the one who writes least is the customer.
        sides[value] = placed = side or ("agent" if "customer" in sides.values() else "customer")
        if value.lower() not in USUAL_SIDES:
            roles.setdefault(placed, []).append(value)
    return roles
