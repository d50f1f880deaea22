"""A record's list of messages as one straight chat, in which each message has its side and its full time."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from walkaway.core.messages import SIDES, UNSPOKEN
from walkaway.core.settings.sources import LogSource
from walkaway.ingestion.branches import abandoned, tree_keys
from walkaway.ingestion.column_names import key_for, plain
from walkaway.ingestion.formats.transcripts import is_timed_transcript, messages_in
from walkaway.ingestion.json_values import field_of, first_at, leaves
from walkaway.ingestion.message_times import full_times, is_relative, offset_key, starts_of
from walkaway.ingestion.messages import MessageReader, unwrapped

_CUSTOMER = re.compile(r"(.*\.)?(customer|contact|visitor|requester|client|lead)\.?(name|id|email|phone)?")
_PAGES = (
    "Records that say that they hold only a part of their chat: #. Export the other pages too. "
    "Those with the same conversation id are joined."
)


def are_straight(
    records: Sequence[Mapping[str, Any]], messages: Sequence[dict[str, Any]], source: LogSource
) -> bool:
    """Whether `read_chat` would do no more than read each message by itself."""
    shapes = set(map(tuple, messages))
    roles = {str(message.get("role")).lower() for message in messages}
    return (
        not any(map(tree_keys, shapes))
        and not any(offset_key(keys) and "timestamp" not in keys for keys in shapes)
        and not any(is_relative(message.get("timestamp")) for message in messages[:200])
        and not any(
            _is_a_part(record, len(record["messages"])) for record in records if record.get("messages")
        )
        and not (source.roles.agent and roles - {*SIDES, *UNSPOKEN})
    )


def read_chat(
    record: Mapping[str, Any], listed: Sequence[Any], reader: MessageReader
) -> list[dict[str, Any]]:
    source, messages = reader.source, list(map(unwrapped, listed))
    read = list(map(reader.read, messages))
    if _is_a_part(record, len(read)):
        reader.content.notes[_PAGES] += 1
    for place in abandoned(
        messages, source, first_at(record, "current_node current_leaf_message_uuid current_id")
    ):
        read[place]["role"] = "abandoned"
    _complete_times(record, messages, read, source)
    if any(reader.side_of(message["role"]) is None for message in read):
        _name_sides(record, read, reader)
    return [
        *_opening(record, read),
        *(inner for message in read for inner in _unpacked(record, message, reader)),
    ]


def _opening(record: Mapping[str, Any], read: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A ticket whose list holds only the replies keeps its requester's first message beside it."""
    if "comments" in record or not first_at(record, "requester_id requester"):
        return []
    text = first_at(record, "description_text description")
    if not isinstance(text, str) or any(text.strip() in (message["content"] or "") for message in read):
        return []
    return [{"role": "customer", "content": text, "timestamp": field_of(record, "timestamp", None)}]


def _is_a_part(record: Mapping[str, Any], held: int) -> bool:
    total = first_at(record, "message_count total_messages total_count")
    return first_at(record, "has_more") is True or (isinstance(total, int) and total > held)


def _complete_times(
    record: Mapping[str, Any], messages: list[dict[str, Any]], read: list[dict[str, Any]], source: LogSource
) -> None:
    times, last = [message["timestamp"] for message in read], messages[-1] if messages else {}
    name = source.columns.timestamp or key_for("timestamp", last, None) or ""
    if all(time is None for time in times) and source.columns.timestamp != "":
        name = offset_key(tuple(last)) or ""
        times = [field_of(message, "timestamp", name) for message in messages]
        if all(time is not None and re.match(r"\d{4}-.*:|1\d{9}", str(time)) for time in times):
            for message, time in zip(read, times, strict=True):
                message["timestamp"] = time
    if any(map(is_relative, times[-1:])) and (
        full := full_times(times, name, starts_of(record, source), source)
    ):
        for message, time in zip(read, full, strict=True):
            message["timestamp"] = time


def _customers_names(record: Mapping[str, Any]) -> set[str]:
    names = {str(value) for path, value in leaves(record) if _CUSTOMER.fullmatch(plain(path))}
    # A messenger names a chat of two after the other person.
    is_of_two = "participants" in record or record.get("type") == "personal_chat"
    return names | {str(first_at(record, "name title"))} if is_of_two else names


def _name_sides(record: Mapping[str, Any], read: list[dict[str, Any]], reader: MessageReader) -> None:
    """Where speakers go by name. One odd role among usual ones is no name, and is left to be asked about."""
    names = {message["role"] for message in read if message["role"]}
    customers, stated = _customers_names(record), reader.source.roles
    if names & customers or (names & set(stated.agent) and not stated.customer):
        roles = reader.with_other_side(names, customers)
        for message in read:
            message["role"] = roles.get(message["role"])


def _unpacked(
    record: Mapping[str, Any], message: dict[str, Any], reader: MessageReader
) -> Iterator[dict[str, Any]]:
    """A help desk files a whole live chat as one comment. What a customer pastes stays their own message."""
    text, role = message["content"], message["role"]
    is_filed = role == "system" or reader.side_of(role) == "agent"
    if is_filed and text and is_timed_transcript(text, 1 if role == "system" else 4):
        starts = [*starts_of(record, reader.source), message["timestamp"]]
        yield from messages_in(text, reader, starts, _customers_names(record))
    else:
        yield message
