"""Values inside records: JSON in a cell, and dotted paths."""

import ast
import json
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from walkaway.core import limits
from walkaway.ingestion.column_names import key_for

_MOST_ENCODINGS = 3


def decoded(value: Any) -> Any:
    """What a cell's JSON stands for, however often it was encoded. A customer's own "42" or "null" stays text."""
    for _ in range(_MOST_ENCODINGS):
        if not isinstance(value, str) or not value.startswith(("{", "[", '"')) or limits.is_too_deep(value):
            break
        try:
            value = json.loads(value)
        except ValueError:
            return _from_python(value)
    return value


def _from_python(text: str) -> Any:
    """pandas saves a list of dicts as Python writes it."""
    if not text.startswith(("{'", "[{'")) or len(text) > limits.MESSAGE_CHARACTERS:
        return text
    try:
        with warnings.catch_warnings(action="ignore"):
            return json.loads(json.dumps(ast.literal_eval(text)))
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return text


def value_at(record: Any, path: str) -> Any:
    """A path such as `scenario.kbs.0.item` passes through objects, lists and JSON in a cell."""
    record = decoded(record)
    if isinstance(record, list):
        first, _, rest = path.partition(".")
        if not first.isdecimal() or int(first) >= len(record):
            return None
        return value_at(record[int(first)], rest) if rest else record[int(first)]
    if not isinstance(record, Mapping):
        return None
    if (key := key_for("", record, path)) is not None:
        return record[key]
    # A key may itself hold dots, as OpenTelemetry's do.
    for place, character in enumerate(path):
        if character == "." and (key := key_for("", record, path[:place])) is not None:
            return value_at(record[key], path[place + 1 :])
    return None


def first_at(record: Any, paths: str) -> Any:
    """The first value that is filled, of those at the space-separated paths."""
    values = (value_at(record, path) for path in paths.split())
    return next((value for value in values if value not in (None, "")), None)


def field_of(record: Mapping[str, Any], standard: str, stated: str | None) -> Any:
    """The value at the path that the settings give, or else under a usual name."""
    if stated is not None:
        return value_at(record, stated) if stated else None
    key = key_for(standard, record, None)
    return None if key is None else record[key]


def leaves(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value that is no object, with its path."""
    for key, value in record.items():
        if isinstance(value, Mapping):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
