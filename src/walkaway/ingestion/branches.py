"""An edited question or a second try forks a chat. Only the path to its last message is what the later turns answer."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import pyarrow as pa

from walkaway.core.settings.sources import LogSource
from walkaway.ingestion.column_names import key_for, places_of
from walkaway.ingestion.json_values import field_of
from walkaway.ingestion.messages import ABANDONED, role_name
from walkaway.ingestion.rows import Batches, Table, named_rows
from walkaway.ingestion.times import as_seconds

_IDS = ("messageid", "messageuuid", "uuid", "id", "nodeid")
_PARENTS = ("parentmessageid", "parentmessageuuid", "parentid", "parentuuid", "parent")


@lru_cache(1024)
def tree_keys(keys: tuple[str, ...]) -> tuple[str, str] | None:
    """Those of a message's own id and of its parent's."""
    ids, parents = places_of(_IDS, keys), places_of(_PARENTS, keys)
    return (keys[ids[0]], keys[parents[0]]) if ids and parents else None


def abandoned(messages: Sequence[Mapping[str, Any]], source: LogSource, last_id: Any = None) -> set[int]:
    """The places of a chat's messages that lie off the path to `last_id`, or else to its latest message."""
    keyed = {place: keys for place, message in enumerate(messages) if (keys := tree_keys(tuple(message)))}
    places = {str(messages[place][own]): place for place, (own, _) in keyed.items()}
    parents = {place: places.get(str(messages[place][parent])) for place, (_, parent) in keyed.items()}
    children: dict[int | None, list[int]] = defaultdict(list)
    for place, parent in parents.items():
        children[parent].append(place)
    # Replies in a thread have parents too. But few messages are such replies, and both sides answer one message.
    if 2 * len(children[None]) > len(messages) or all(len(fork) < 2 for fork in children.values()):
        return set()
    roles = [role_name(field_of(message, "role", source.columns.role)) for message in messages]
    if any(len({roles[place] for place in fork}) > 1 for fork in children.values()):
        return set()
    times = [str(field_of(message, "timestamp", source.columns.timestamp)) for message in messages]
    seconds = as_seconds(times, source.date_order)
    tips = [place for place in parents if not children.get(place)]
    latest = max(tips, key=lambda place: (seconds.get(times[place], 0), place), default=None)
    off_path, step = set(parents), places.get(str(last_id), latest)
    while step in off_path:
        off_path.remove(step)
        step = parents[step]
    return off_path


def with_branches_marked(table: Table, again: Callable[[], Table], source: LogSource) -> Table:
    """For a table of messages with parents. `again` gives the same table, for a first pass."""
    keys = tree_keys(tuple(table.header))
    chat_key = key_for("conversation_id", dict.fromkeys(table.header), source.columns.conversation_id)
    if not keys or not chat_key:
        return table
    stated = {"role": source.columns.role, "timestamp": source.columns.timestamp}
    wanted = [
        *keys,
        *filter(None, (key_for(name, dict.fromkeys(table.header), stated[name]) for name in stated)),
    ]
    chats: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)
    for _, row in named_rows(table.header, again().batches):
        chats[row[chat_key]].setdefault(row[keys[0]], {key: row[key] for key in wanted})
    dead = {
        (chat, list(rows)[place])
        for chat, rows in chats.items()
        for place in abandoned(list(rows.values()), source)
    }

    def batches() -> Batches:
        for batch in table.batches:
            ids = (batch[1 + table.header.index(key)].to_pylist() for key in (chat_key, keys[0]))
            yield [
                *batch,
                pa.array(["1" if pair in dead else None for pair in zip(*ids, strict=True)], pa.string()),
            ]

    return replace(
        table, header=[*table.header, ABANDONED], added=[*table.added, ABANDONED], batches=batches()
    )
