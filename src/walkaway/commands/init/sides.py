"""Guess which roles are the customer's, and tell when the two sides could be the wrong way round."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import Any

import pandas as pd

from walkaway.core.errors import InputError
from walkaway.core.settings.sources import LogSource
from walkaway.ingestion.columns import map_table
from walkaway.ingestion.document import Document
from walkaway.ingestion.layout import Layout
from walkaway.ingestion.reader import read_document
from walkaway.ingestion.rows import NativeLines, Table, named_rows
from walkaway.ingestion.vocabulary import sides_of
from walkaway.text.masking import mask

FILES_LOOKED_AT = 20
_MESSAGES_LOOKED_AT = 20_000
_MOST_ROLES = 12
_WORDS = {
    "other": re.compile("system|event|notice|システム|系统", re.IGNORECASE),
    "agent": re.compile(
        r"agent|staff|support|\brep|advis|seller|bot|outbound|outgoing|オペレ|店員|担当|客服|销售",
        re.IGNORECASE,
    ),
    "customer": re.compile(
        "cust|client|contact|visit|guest|shopper|buyer|prospect|kund|inbound|incoming|end.?user|顧客|客|ユーザ|用户",
        re.IGNORECASE,
    ),
}


@dataclass(frozen=True)
class Sides:
    roles: dict[str, list[str]] = field(default_factory=dict)
    is_unconfirmed: bool = False
    exchange: Sequence[tuple[str, str, str]] = ()  # a role, the side guessed for it, and masked words


def guess_sides(documents: Sequence[Document], source: LogSource) -> Sides:
    said: list[tuple[str, str, str]] = []
    layout, names_speakers = Layout(), False
    for document in documents:
        with suppress(InputError):  # the trial load reports it
            content = read_document(document, source, Counter())
            layout = content.layout
            names_speakers = isinstance(content, Table) and (content.is_converted or bool(content.added))
            said += islice(_messages(content, source, document), _MESSAGES_LOOKED_AT - len(said))
    rows = pd.DataFrame(said, columns=["chat", "role", "text"], dtype=str)
    known = sides_of(source.roles, layout)
    rows = rows[rows["role"].str.lower().map(known) != "other"]
    roles = list(rows["text"].str.len().groupby(rows["role"]).mean().sort_values().index)

    # The business is in every chat, and each customer in their own.
    chats = rows.groupby("role")["chat"].nunique()
    everywhere = [role for role in roles if 2 * chats[role] > rows["chat"].nunique()]
    if names_speakers and len(everywhere) == 1 and everywhere[0].lower() not in known and len(roles) > 2:
        return Sides({"agent": everywhere})
    if len(roles) > _MOST_ROLES:
        return Sides()

    sides = {role: known.get(role.lower()) or _side_by_name(role) for role in roles}
    customers = [role for role in roles if sides[role] == "customer"]
    # Beside a contact or a client, the "user" is the product's own: a member of staff.
    staff = [role for role in customers if role.lower() in ("user", "human") and len(customers) > 1]
    staff = staff if "agent" not in sides.values() and None not in sides.values() else []
    is_unconfirmed = bool(staff) or not {"agent", "customer"} & set(sides.values())
    sides |= dict.fromkeys(staff, "agent")
    placed: dict[str, list[str]] = {}
    for role in roles:
        # With no better sign, the one who writes least is the customer.
        sides[role] = side = sides[role] or ("agent" if "customer" in sides.values() else "customer")
        if known.get(role.lower()) != side:
            placed.setdefault(side, []).append(role)
    if not is_unconfirmed or not placed:
        return Sides(placed)
    pairs = (
        pair
        for pair in pairwise(rows.to_numpy())
        if pair[0][0] == pair[1][0] and sides[pair[0][1]] != sides[pair[1][1]]
    )
    exchange = max(islice(pairs, 10), key=lambda pair: min(len(text) for *_, text in pair), default=())
    return Sides(placed, True, [(role, str(sides[role]), mask(text)[:200]) for _, role, text in exchange])


def _side_by_name(role: str) -> str | None:
    return next((side for side, words in _WORDS.items() if words.search(role)), None)


def _messages(
    content: Table | NativeLines, source: LogSource, document: Document
) -> Iterator[tuple[str, str, str]]:
    if isinstance(content, NativeLines):
        messages = _native(content)
    else:
        mapped = map_table(content, source, document, Counter())
        messages = ((row["conversation_id"], row) for _, row in named_rows(mapped.names, mapped.batches()))
    for chat, message in messages:
        if (role := message.get("role")) is not None and str(role).strip() and message.get("content"):
            yield str(chat), str(role).strip(), str(message["content"])


def _native(content: NativeLines) -> Iterator[tuple[Any, dict[str, Any]]]:
    for _, row in named_rows(["text"], content.batches):
        with suppress(ValueError, KeyError, TypeError):  # a bad row
            record = json.loads(row["text"])
            yield from ((record["id"], {**message}) for message in record["messages"])
