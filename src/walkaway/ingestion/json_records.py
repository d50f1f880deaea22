"""The records of a JSON file, one at a time: JSON Lines, an array, or documents one after another."""

import json
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from walkaway.core import limits
from walkaway.core.errors import InputError
from walkaway.ingestion.column_names import bare, usual_names
from walkaway.ingestion.document import Document

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_CHUNK = 2**20
_BETWEEN_RECORDS = re.compile(r"[\s,\ufeff]*")
_WRAPPERS = ("data", "conversations", "traces", "items", "results", "records", "tickets", "payload", "orders")
_IDS = {*usual_names("payments", "conversation_id"), *usual_names("payments", "customer_id"), "paidat"}


def is_json(document: Document) -> bool:
    starts_as_json = "".join(document.opening.split()).startswith(("{", "[{", "[]", "[["))
    return starts_as_json or document.suffix in JSON_SUFFIXES


def is_json_lines(document: Document) -> bool:
    """A broken first line must not hide that the lines after it are records."""
    if not document.opening.lstrip().startswith("{"):
        return False
    with document.text() as text:
        lines = list(islice(filter(str.strip, iter(lambda: text.readline(limits.LINE_BYTES), "")), 3))
    return any(line.startswith("{") and line.rstrip().endswith("}") for line in lines) or len(lines) == 1


def json_lines(document: Document) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(document.lines(), 1):
        if not line.isspace():
            if limits.is_too_deep(line):
                raise _too_deep(document, number)
            yield number, line.lstrip("\ufeff")


def json_records(document: Document, own_keys: Iterable[str] = ()) -> Iterator[tuple[int, Any]]:
    """Each with its line. A line that is not JSON comes as its text. `own_keys` are those of a record's ids."""
    ids = _IDS | {bare(key.partition(".")[0]) for key in own_keys}
    parsed = ((line, parsed_line(text)) for line, text in json_lines(document))
    for line, record in parsed if is_json_lines(document) else _documents(document):
        for inner in _unwrapped(record, ids):
            yield line, inner


def counted_records(document: Document, most: int, kind: str) -> Iterator[tuple[int, Any]]:
    """For records that are to be held in memory. Counting them first costs far less than keeping them."""
    deque(limits.at_most(json_records(document), most, document, kind), maxlen=0)
    return json_records(document)


def whole_json(
    document: Document, may_go_on: bool = False, object_hook: Callable[[Any], Any] | None = None
) -> Any:
    """One document, which may be larger than a record. With `may_go_on`, None if more follow it."""
    document.verify_size()
    with document.text() as text:
        try:
            return json.load(text, object_hook=object_hook)
        except RecursionError:
            raise _too_deep(document, 1) from None
        except json.JSONDecodeError as error:
            if may_go_on and error.msg == "Extra data":
                return None
            raise InputError(f"{document}, line {error.lineno}: not valid JSON") from None
        except ValueError:
            raise InputError(f"{document}: not valid JSON: a number is too long") from None


def parsed_line(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _unwrapped(record: Any, ids: set[str]) -> list[Any]:
    """An API's reply wraps its records in an object. A list may also be one record's messages or line items."""
    if not isinstance(record, dict) or "messages" in record or "requester_id" in record:
        return [record]
    is_bare = sum(isinstance(value, list | dict) for value in record.values()) == len(record) == 1
    for key, inner in record.items():
        if isinstance(inner, list) and inner and isinstance(inner[0], dict):
            if (
                key not in _WRAPPERS
                and "messages" not in inner[0]
                and not (is_bare and set(map(bare, inner[0])) & ids)
            ):
                continue
            outer_keys, inner_keys = (set(map(bare, keys)) for keys in (record, inner[0]))
            types = {item.get("type") == "message" for item in inner[:20] if isinstance(item, dict)}
            are_messages = {"from", "role"} & inner_keys and (key == "conversations" or "id" in outer_keys)
            is_whole = outer_keys & ids or are_messages or (key in ("data", "items") and True in types)
            if not is_whole or inner_keys & (ids | {"messages"}):
                return inner
    return [record]


def _documents(document: Document) -> Iterator[tuple[int, Any]]:
    """The standard decoder, since ijson refuses NaN, alters half an emoji and tells no line."""
    decoder = json.JSONDecoder()
    with document.text() as text:
        buffer, at, line = text.read(_CHUNK), 0, 1
        is_open = buffer.lstrip().startswith("[")
        if is_open:
            buffer = buffer.replace("[", " ", 1)
        while True:
            start = _BETWEEN_RECORDS.match(buffer, at).end()  # type: ignore[union-attr]
            line, at = line + buffer.count("\n", at, start), start
            if is_open and buffer.startswith("]", at):
                is_open, at = False, at + 1
                continue
            try:
                record, end = decoder.raw_decode(buffer, at)
            except RecursionError:
                raise _too_deep(document, line) from None
            except ValueError as error:
                is_within_limit = len(buffer) - at <= limits.LINE_BYTES
                if is_within_limit and (more := text.read(max(_CHUNK, len(buffer) - at))):
                    buffer, at = buffer[at:] + more, 0
                    continue
                if at == len(buffer) and not is_open:
                    return
                place = line + buffer.count("\n", at, getattr(error, "pos", at))
                too_long = "" if is_within_limit else f", or a record of over {limits.LINE_SIZE}"
                raise InputError(f"{document}, line {place}: not valid JSON{too_long}") from None
            if limits.is_too_long(written := buffer[at:end]):
                raise InputError(f"{document}, line {line}: a record of over {limits.LINE_SIZE}")
            if limits.is_too_deep(written):
                raise _too_deep(document, line)
            yield line, record
            line, at = line + buffer.count("\n", at, end), end


def _too_deep(document: Document, line: int) -> InputError:
    return InputError(
        f"{document}, line {line}: JSON nested deeper than the limit of {limits.NESTING} levels"
    )
