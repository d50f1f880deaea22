"""Conversations as JSON objects of any make, such as OpenAI's and ShareGPT's, turned into the native form."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from walkaway.core.digest import digest
from walkaway.core.errors import InputError
from walkaway.core.settings.sources import LogSource
from walkaway.ingestion.branches import tree_keys
from walkaway.ingestion.column_names import key_for, plain
from walkaway.ingestion.formats import chatwoot
from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.formats.whole_chat import are_straight, read_chat
from walkaway.ingestion.json_records import is_json_lines, json_lines, parsed_line
from walkaway.ingestion.json_values import decoded, field_of, value_at
from walkaway.ingestion.layout import NO_LAYOUT, Layout
from walkaway.ingestion.mapped_table import spellings
from walkaway.ingestion.messages import MessageReader, is_message
from walkaway.ingestion.rows import RECORDS_LOOKED_AT, Batches, NativeLines, Records, in_batches
from walkaway.ingestion.speakers import layout_of_roles

_MESSAGE_KEYS = ("role", "content", "timestamp")
_OTHER_LISTS = (
    "items",
    "data",
    "history",
    "chat_history",
    "conversation",
    "dialogue",
    "dialog",
    "transcript",
    "contents",
    "chat_messages",
    "mapping",
)
_STRING = r'"(?:[^"\\]|\\.)*"'


def _recognise(file: Export) -> bool:
    return (file.is_json and not file.first_records) or _path_of_messages(file) is not None


def _path_of_messages(file: Export) -> str | None:
    stated = file.logs.columns.messages
    for record in file.first_records:
        if (path := stated or key_for("messages", record, None)) and _listed(record, path) is not None:
            return path
    if stated or not file.lacks_role or file.has("input output", "query answer"):
        return None
    lists = ((path, _listed(record, path)) for record in file.first_records[:20] for path in _OTHER_LISTS)
    return next((path for path, messages in lists if messages and any(map(is_message, messages))), None)


def _listed(record: Mapping[str, Any], path: str | None) -> list[Any] | None:
    messages = decoded(field_of(record, "messages", path))
    if isinstance(messages, dict) and messages and all(isinstance(node, dict) for node in messages.values()):
        # A tree keeps its messages under their ids. Its root may hold none.
        return [
            node for node in messages.values() if tree_keys(tuple(node)) and node.get("message", True)
        ] or None
    return messages if isinstance(messages, list) else None


def _read(file: Export) -> NativeLines:
    source, records, path = file.logs, file.records(), _path_of_messages(file)
    if path in _OTHER_LISTS:
        source = source.with_columns(*source.columns.model_fields_set, messages=str(path))
    messages = _first_messages(file.first_records, source)
    layout = chatwoot.LAYOUT if chatwoot.is_chatwoot(messages[:RECORDS_LOOKED_AT]) else NO_LAYOUT
    layout = layout if layout.columns else layout_of_roles(messages[:1000], source, needs_field=True)
    opening = list(islice(records, RECORDS_LOOKED_AT))
    is_one_a_line = (
        file.is_json and len({line for line, _ in opening}) == len(opening) > 1 and is_json_lines(file)
    )
    if (
        is_one_a_line
        and _is_native(file.first_records, source)
        and are_straight(file.first_records, messages, source)
    ):
        return NativeLines("JSON Lines", _native_batches(file, source, layout, messages), layout)
    form = "JSON" if file.is_json else f"JSON in {file.table().form}"
    return native_lines(form, file, chain(opening, records), source, layout)


def _first_messages(records: Iterable[dict[str, Any]], source: LogSource) -> list[dict[str, Any]]:
    lists = (_listed(record, source.columns.messages) or () for record in records)
    return [message for messages in lists for message in messages if isinstance(message, dict)]


def _is_native(objects: list[dict[str, Any]], source: LogSource) -> bool:
    """Whether converting would change nothing outside the messages."""
    is_mapped = source.model_fields_set & {"columns", "where", "fields", "attributes"}
    if is_mapped or not _has_ids(objects, source):
        return False
    return all(
        all(record.get(key) == value for key, value in conversation_fields(record, source).items())
        and record.get("messages") == _listed(record, None)
        for record in objects
    )


def _native_batches(file: Export, source: LogSource, layout: Layout, seen: list[dict[str, Any]]) -> Batches:
    """DuckDB parses a line as it stands if each of its messages is only a role, words and a time."""
    reader = MessageReader(source, file.notes, layout)
    keys = {key for message in seen for key in message if re.fullmatch(r"\w{1,40}", key, re.ASCII)}
    idle = [
        key
        for key in keys
        if not reader.mark_of(key) and not any(key_for(name, {key: 0}, None) for name in _MESSAGE_KEYS)
    ]
    names = "|".join(["role", "timestamp", *sorted(set(idle) - {"refusal", "data"})[:50]])
    # Neither JSON, nor anything that may open a <think> tag, even as an escape.
    later = r'[^"\\<]|<[^t"\\<]|\\[^u]|\\u(?:[^0]|0[^0]|00[^3])'
    words = rf'"(?:[^"\\<\[{{]|\\[^u]|\\u(?:[^0]|0[^0]|00[89a-fA-F]))(?:{later})*"'
    field = rf'(?:"content"\s*:\s*{words}|"(?:{names})"\s*:\s*(?:{_STRING}|[\w.+-]+))'
    is_plain = rf'"messages"\s*:\s*\[\s*(?:\{{\s*(?:{field}\s*,?\s*)*\}}\s*,?\s*)*\]'

    def converted(text: str) -> str:
        record = parsed_line(text)
        if not isinstance(record, dict) or not isinstance(record.get("messages"), list):
            return text
        return json.dumps({**record, "messages": read_chat(record, record["messages"], reader)})

    for lines, texts in in_batches(json_lines(file)):
        is_odd = pc.invert(pc.match_substring_regex(texts, is_plain))
        if odd := texts.filter(is_odd).to_pylist():
            texts = pc.replace_with_mask(texts, is_odd, pa.array(map(converted, odd), pa.string()))
        yield [lines, texts]


def _has_ids(records: Iterable[dict[str, Any]], source: LogSource) -> bool:
    return any(_id_of(record, source) is not None for record in records)


def native_lines(
    form: str, file: Export, records: Records, source: LogSource, layout: Layout = NO_LAYOUT
) -> NativeLines:
    return NativeLines(form, in_batches(_converted(file, records, source, layout)), layout)


def _converted(file: Export, records: Records, source: LogSource, layout: Layout) -> Records:
    opening = list(islice(records, RECORDS_LOOKED_AT))
    first = [record for _, record in opening if isinstance(record, dict)]
    needs_ids = not _has_ids(first, source) and not source.columns.conversation_id
    on_conversations, on_messages = _filters(first, source)
    reader = MessageReader(source, file.notes, layout)
    seen: Counter[str] = Counter()
    has_passed = not first
    for line, record in chain(opening, records):
        if not isinstance(record, dict):
            yield line, record if isinstance(record, str) else "[]"
        elif not passes(record, on_conversations):
            file.notes["Records: filtered out by where"] += 1
        else:
            native, messages = conversation_fields(record, source), _listed(record, source.columns.messages)
            if needs_ids and native["id"] is None:
                # From the content, so that neither order nor file splits change it. Twins are numbered.
                name = digest(
                    {
                        **native,
                        "messages": messages and [_as_written(message, source) for message in messages],
                    }
                )[:16]
                seen[name] += 1
                native["id"] = name if seen[name] == 1 else f"{name}-{seen[name]}"
            kept = messages and [message for message in messages if passes(message, on_messages)]
            file.notes["Entries of a record: filtered out by where"] += len(messages or ()) - len(kept or ())
            kept = kept and read_chat(record, kept, reader)
            has_passed = has_passed or bool(kept) or not on_messages
            yield line, json.dumps({**native, "messages": kept})
    if not has_passed:
        raise InputError(f"{file}: no row passes the `where` filter in the settings")


def _filters(
    first: Sequence[dict[str, Any]], source: LogSource
) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Those on conversations, and those on messages: the ones whose key only messages have."""
    messages, list_path = _first_messages(first, source), f"{source.columns.messages or 'messages'}."
    on_conversations, on_messages = {}, {}
    for path, wanted in source.where.items():
        inner = path.removeprefix(list_path)
        is_outer = any(value_at(record, path) is not None for record in first)
        if not is_outer and any(value_at(message, inner) is not None for message in messages):
            on_messages[inner] = spellings(wanted)
        else:
            on_conversations[path] = spellings(wanted)
    return on_conversations, on_messages


def passes(record: Any, filters: Mapping[str, Sequence[str]]) -> bool:
    """A list, such as a trace's tags, passes if it holds a wanted value."""
    for path, wanted in filters.items():
        value = decoded(value_at(record, path))
        if not any(
            str(held).strip().lower() in wanted for held in (value if isinstance(value, list) else [value])
        ):
            return False
    return True


def _id_of(record: Mapping[str, Any], source: LogSource) -> Any:
    named = field_of(record, "conversation_id", source.columns.conversation_id)
    if isinstance(decoded(named), list):  # `conversation` is also a name for the messages
        named = None
    return value_at(record, "id") if named is None and not source.columns.conversation_id else named


def conversation_fields(record: Mapping[str, Any], source: LogSource) -> dict[str, Any]:
    """All of the native form but its messages."""
    native = {
        name: field_of(record, name, getattr(source.columns, name))
        for name in ("customer_id", "language", "paid", "paid_at")
    }
    if isinstance(native["customer_id"], dict):
        native["customer_id"] = native["customer_id"].get("id") or native["customer_id"].get("email")
    for name, renames in (("profile", source.fields), ("attributes", source.attributes)):
        nested = decoded(next((value for key, value in record.items() if plain(key) == name), None))
        nested = None if nested == "" else nested
        lifted = {field: value_at(record, path) for field, path in renames.items()}
        native[name] = {**(nested or {}), **lifted} if lifted and isinstance(nested, dict | None) else nested
    return {"id": _id_of(record, source), **native}


def _as_written(message: Any, source: LogSource) -> dict[str, Any]:
    if not isinstance(message, dict):
        return {}
    return {name: field_of(message, name, getattr(source.columns, name)) for name in _MESSAGE_KEYS}


FORMAT = InputFormat("JSON conversations", _recognise, _read)
