"""Langfuse traces, turned into a table of messages. A trace is one exchange, and usually repeats the history."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from walkaway.core.settings.sources import LogSource
from walkaway.ingestion import limits
from walkaway.ingestion.column_names import plain
from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.json_records import is_json
from walkaway.ingestion.rows import Table, in_batches

# Order keys at or below this mark history that a trace only repeats. truncate/messages.sql knows the value.
REPEATED = -(10**9)

_HEADER = ["conversation_id", "customer_id", "timestamp", "role", "content", "order"]
_ROLES = {"human": "user", "ai": "assistant", "model": "assistant"}
_HOLDERS = ("messages", "contents", "choices", "candidates", "message", "output", "input", "args", "kwargs")
_TEXTS = ("content", "text", "parts", "question", "query", "prompt", "answer", "response", "result")
_MOST_WRAPPINGS = 12

Message = tuple[str, str]


def _recognise(file: Export) -> bool:
    assert isinstance(file.source, LogSource)
    keys = (set(map(plain, record)) for record in file.first_records)
    has_traces = any("trace" in names or {"sessionid", "input", "output"} <= names for names in keys)
    return has_traces and (is_json(file) or not file.source.columns.content)


def _read(file: Export) -> Table:
    return Table("Langfuse", _HEADER, in_batches(_rows(file.records())), is_converted=True)


def _rows(records: Iterable[tuple[int, Any]]) -> Iterator[tuple[Any, ...]]:
    earliest: dict[str, tuple[str, list[tuple[Any, ...]]]] = {}
    for line, record in records:
        trace = _trace_in(record)
        session, time = trace.get("sessionid") or trace.get("id"), str(trace.get("timestamp") or "")
        start = (line, session and str(session), str(trace.get("userid") or ""), time)
        asked, answered = _messages(trace.get("input"), "user"), _messages(trace.get("output"), "assistant")
        # A graph's output is its whole state, so the answer is what follows the last thing the customer said.
        answered = answered[_after_last("user", answered) :]
        if not asked and not answered and (trace.get("input") or trace.get("output") or not trace):
            yield *start, "a trace with no readable message", "", None  # set aside for its unknown role
            continue
        known = _after_last("assistant", asked)
        for place, message in enumerate([*asked[known:], *answered]):
            yield *start, *message, str(place)
        # Only a session's first trace can hold history that no other trace gives.
        if session and (session not in earliest or time < earliest[session][0]):
            history = [
                (*start, *message, str(REPEATED - known + place))
                for place, message in enumerate(asked[:known])
            ]
            earliest[session] = (time, history)
    for _, history in earliest.values():
        yield from history


def _trace_in(record: Any) -> dict[str, Any]:
    if not isinstance(record, dict):
        return {}
    inner = record["trace"] if isinstance(record.get("trace"), dict) else record
    trace = {plain(key): value for key, value in {**record, **inner}.items()}
    trace["observations"] = record.get("observations") or inner.get("observations")
    if not trace.get("input") and not trace.get("output") and isinstance(trace["observations"], list):
        # Some integrations leave the trace empty. Its last generation then has the whole exchange.
        calls = [
            call
            for call in trace["observations"]
            if isinstance(call, dict) and call.get("type") == "GENERATION"
        ]
        last = max(calls, key=lambda call: str(call.get("startTime")), default={})
        trace |= {"input": last.get("input"), "output": last.get("output")}
    return trace


def _after_last(role: str, messages: list[Message]) -> int:
    return max((place + 1 for place, (speaker, _) in enumerate(messages) if speaker == role), default=0)


def _messages(value: Any, role: str, wrappings: int = 0) -> list[Message]:
    """What the customer and the agent said, in any of the shapes that SDKs record."""
    if wrappings > _MOST_WRAPPINGS:
        return []
    if isinstance(value, str):
        decoded = _decoded(value)
        return (
            _messages(decoded, role, wrappings + 1)
            if decoded is not None
            else [(role, value)] * bool(value.strip())
        )
    if isinstance(value, list):
        if (
            len(value) == 2
            and value[0] in ("user", "human", "assistant", "ai", "system")
            and isinstance(value[1], str)
        ):
            return _messages({"role": value[0], "content": value[1]}, role, wrappings + 1)
        return [message for part in value for message in _messages(part, role, wrappings + 1)]
    if not isinstance(value, dict):
        return []
    stated = str(value.get("role") or value.get("type") or "").lower()
    if not value.get("role") and (holder := next((key for key in _HOLDERS if value.get(key)), None)):
        if stated.startswith(("function", "tool")):
            return []
        return _messages(value[holder], role, wrappings + 1)
    role = _ROLES.get(stated, stated or role)
    text = _text_of(value)
    return [(role, text)] if role in ("user", "assistant") and text.strip() else []


def _text_of(value: Any, wrappings: int = 0) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, dict) and not value.get("thought"):
        value = [value[key] for key in _TEXTS if value.get(key)][:1]
    if isinstance(value, list) and wrappings < _MOST_WRAPPINGS:
        return "\n".join(filter(None, (_text_of(part, wrappings + 1) for part in value)))
    return ""


def _decoded(text: str) -> Any:
    """The value that a string encodes. A customer's own "42" or "null" stays text."""
    if not text.startswith(("{", "[", '"')) or limits.is_too_deep(text):
        return None
    try:
        return json.loads(text)
    except ValueError:
        return None


FORMAT = InputFormat("Langfuse", _recognise, _read, columns=("input", "output"))
