"""Find the field that says who spoke, where its name does not give it away: the one whose values alternate."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from walkaway.core.settings.sources import LogSource
from walkaway.ingestion.column_names import plain
from walkaway.ingestion.json_values import decoded, field_of, leaves
from walkaway.ingestion.layout import NO_LAYOUT, Layout
from walkaway.ingestion.messages import role_name, unwrapped
from walkaway.ingestion.vocabulary import FALSE, TRUE, sides_of

_BY = r"(.*\.)?(is)?(from|by|sentby|createdby)?"
# A flag such as is_bot is left out, since a message that is not the bot's may be a member of staff's.
_FLAGS = {
    "agent": re.compile(rf"{_BY}(agent|staff|operator|business|me|outgoing|outbound|echo)"),
    "customer": re.compile(rf"{_BY}(user|customer|visitor|contact|client|incoming|inbound)"),
}
_DIRECTIONS = {
    "agent": re.compile(r"out|(outbound|outgoing)([-_].*)?"),
    "customer": re.compile(r"in|(inbound|incoming)([-_].*)?"),
}
_MOST_ROLES = 6
_LEAST_ALTERNATION = 0.3


def layout_of_roles(messages: Sequence[Mapping[str, Any]], source: LogSource, needs_field: bool) -> Layout:
    """With `needs_field`, messages with no usual field get the likeliest, even if its values are unknown."""
    if source.columns.role is not None:
        return NO_LAYOUT
    known, messages = sides_of(source.roles, NO_LAYOUT), list(map(unwrapped, messages))
    usual = {_value(role_name(field_of(message, "role", None))) for message in messages} - {""}
    if {"agent", "customer"} <= set(map(known.get, usual)):
        return NO_LAYOUT
    fields = _alternating(messages)
    for path, values in fields.items():
        sides = {value: known.get(value) or _side(path, value) for value in values}
        if all(sides.values()) and {"agent", "customer"} <= set(sides.values()):
            roles = {side: " ".join(value for value in sides if sides[value] == side) for side in _FLAGS}
            return Layout(columns={"role": path}, roles=roles)
    is_unfit = (len(usual) > _MOST_ROLES if usual else needs_field) and not usual & known.keys()
    return Layout(columns={"role": next(iter(fields))}) if fields and is_unfit else NO_LAYOUT


def _alternating(messages: Sequence[Mapping[str, Any]]) -> dict[str, set[str]]:
    """The paths that have a few short values, which keep changing. The likeliest comes first."""
    columns: dict[str, list[str]] = {}
    for message in messages:
        for path, value in leaves({plain(key): decoded(value) for key, value in message.items()}):
            if not isinstance(value, list) and (text := _value(value)) and " " not in path:
                columns.setdefault(path, []).append(text)
    changes = {
        path: sum(first != second for first, second in pairwise(cells)) / len(cells) - 0.05 * len(set(cells))
        for path, cells in columns.items()
        if len(cells) >= 0.9 * len(messages)
        and 2 <= len(set(cells)) <= min(_MOST_ROLES, len(cells) / 2)
        and max(map(len, cells)) <= 30
    }
    ranked = sorted(changes, key=changes.__getitem__, reverse=True)
    return {path: set(columns[path]) for path in ranked if changes[path] >= _LEAST_ALTERNATION}


def _value(cell: Any) -> str:
    return "" if cell is None else str(cell).strip().lower()


def _side(path: str, value: str) -> str | None:
    for side, other in (("agent", "customer"), ("customer", "agent")):
        if _FLAGS[side].fullmatch(plain(path)) and value in TRUE | FALSE:
            return side if value in TRUE else other
    return next((side for side, words in _DIRECTIONS.items() if words.fullmatch(value)), None)
