"""Conversations as JSON objects of any make, such as OpenAI's and ShareGPT's, turned into the native form."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from walkaway.core.digest import digest
from walkaway.core.settings.sources import LogSource
from walkaway.ingestion.column_names import key_for, plain
from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.json_records import is_json, is_json_lines, json_lines
from walkaway.ingestion.rows import RECORDS_LOOKED_AT, NativeLines, in_batches

_NATIVE_KEYS = {"id", "customer_id", "profile", "attributes", "language", "paid", "paid_at", "messages"}


def _recognise(file: Export) -> bool:
    assert isinstance(file.source, LogSource)
    has_messages = any(_messages_in(record, file.source) is not None for record in file.first_records)
    return has_messages or (not file.first_records and is_json(file))


def _read(file: Export) -> NativeLines:
    source, records = file.source, file.records()
    assert isinstance(source, LogSource)
    opening = list(islice(records, RECORDS_LOOKED_AT))
    is_one_a_line = len({line for line, _ in opening}) == len(opening) > 1 and is_json_lines(file)
    if is_one_a_line and _is_native(file.first_records, source):
        return NativeLines("JSON Lines", in_batches(json_lines(file)))
    needs_ids = not _has_ids(file.first_records, source) and not source.columns.conversation_id
    return NativeLines("JSON", in_batches(as_native_lines(chain(opening, records), source, needs_ids)))


def _messages_in(record: Mapping[str, Any], source: LogSource) -> list[Any] | None:
    messages = _value(record, "messages", source.columns.messages)
    return messages if isinstance(messages, list) else None


def _is_native(objects: list[dict[str, Any]], source: LogSource) -> bool:
    """Whether converting would change nothing, so that DuckDB can parse the lines as they are."""
    if source.model_fields_set & {"columns", "where", "fields", "attributes"} or not _has_ids(
        objects, source
    ):
        return False
    for record in objects:
        native = _as_native(record, source)
        if any(record.get(key) != native[key] for key in _NATIVE_KEYS - {"messages"}):
            return False
        if native["messages"] is not None and not isinstance(record.get("messages"), list):
            return False
        for given, message in zip(record.get("messages") or [], native["messages"] or [], strict=False):
            if isinstance(given, dict) and any(given.get(key) != value for key, value in message.items()):
                return False
    return True


def _has_ids(records: Iterable[dict[str, Any]], source: LogSource) -> bool:
    return any(_id_of(record, source) is not None for record in records)


def as_native_lines(
    records: Iterable[tuple[int, Any]], source: LogSource, needs_ids: bool
) -> Iterator[tuple[int, str]]:
    seen: Counter[str] = Counter()
    for line, record in records:
        if not isinstance(record, dict):
            yield line, record if isinstance(record, str) else "[]"
        elif _passes_filter(record, source):
            native = _as_native(record, source)
            if needs_ids and native["id"] is None:
                # From the content, so that neither order nor file splits change it. Twins are numbered.
                name = digest(native)[:16]
                seen[name] += 1
                native["id"] = name if seen[name] == 1 else f"{name}-{seen[name]}"
            yield line, json.dumps(native)


def _passes_filter(record: Mapping[str, Any], source: LogSource) -> bool:
    return all(
        str(_value(record, "", name)).strip().lower() in (value.strip().lower() for value in wanted)
        for name, wanted in source.where.items()
    )


def _value(record: Mapping[str, Any], standard: str, stated: str | None) -> Any:
    key = key_for(standard, record, stated)
    return None if key is None else record[key]


def _id_of(record: Mapping[str, Any], source: LogSource) -> Any:
    named = _value(record, "conversation_id", source.columns.conversation_id)
    return _value(record, "", "id") if named is None and not source.columns.conversation_id else named


def _as_native(record: Mapping[str, Any], source: LogSource) -> dict[str, Any]:
    columns = source.columns
    native = {
        name: _value(record, name, getattr(columns, name))
        for name in ("customer_id", "language", "paid", "paid_at")
    }
    if isinstance(native["customer_id"], dict):
        native["customer_id"] = native["customer_id"].get("id") or native["customer_id"].get("email")
    for name, renames in (("profile", source.fields), ("attributes", source.attributes)):
        nested = next((value for key, value in record.items() if plain(key) == name), None)
        lifted = {field: _value(record, "", key) for field, key in renames.items()}
        native[name] = {**(nested or {}), **lifted} if lifted and isinstance(nested, dict | None) else nested
    messages = _messages_in(record, source)
    native["messages"] = (
        None
        if messages is None
        else [
            {name: _value(message, name, getattr(columns, name)) for name in ("role", "content", "timestamp")}
            if isinstance(message, dict)
            else {}
            for message in messages
        ]
    )
    return {"id": _id_of(record, source), **native}


FORMAT = InputFormat("JSON conversations", _recognise, _read)
