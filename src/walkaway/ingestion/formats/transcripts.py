"""Tables with a whole transcript in one cell, as lines such as `User: Hello`."""

import re
from collections import Counter
from collections.abc import Container, Iterable
from functools import partial
from typing import Any

from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.formats.unpacking import unpacked
from walkaway.ingestion.json_values import value_at
from walkaway.ingestion.message_times import full_times, is_relative, starts_of
from walkaway.ingestion.messages import MessageReader
from walkaway.ingestion.rows import Table

_TIME = (
    r"\d[-/.\d]{5,9},?[ T]\d\d?:\d\d[\d:.]*(?:\s?[AaPp][Mm])?(?: ?(?:Z|UTC|[+-]\d\d:?\d\d))?"
    r"|\d\d?:\d\d[\d:]*(?:\s?[AaPp][Mm])?"
)
_LINE = re.compile(
    rf"[ \t]*(?:[\[(]?(?P<before>{_TIME})[\])]?[ -]*)?\**(?P<name>[^\W\d][\w .'’-]{{0,39}}?)"
    rf"(?: ?[\[(](?P<after>{_TIME})[\])])?\**(?:：|:\**(?:[ \t]|$))(?P<text>.*)"
)
_NOTICE = re.compile(rf"[ \t]*[\[(](?:{_TIME})[\])] |\*\*\* .* \*\*\*$")  # such as that someone has joined
_NAME_LEFT_IN = (
    "Lines of a transcript that start like a speaker's name, but with no known role, were read as part of the "
    "message before: #. If they are messages, place those names under roles in [[logs]]."
)


def _lines(cell: Any) -> list[tuple[str, re.Match[str] | None]]:
    lines = re.split(r"\r\n|\r|\n", cell.strip().replace("\xa0", " ")) if isinstance(cell, str) else []
    return [(line, _LINE.fullmatch(line)) for line in lines]


def _column(file: Export) -> str | None:
    def holds_transcripts(column: str) -> bool:
        cells = [_lines(value_at(record, column)) for record in file.first_records[:20]]
        named = [{match["name"] for _, match in lines[:200] if match} for lines in cells if lines]
        return 2 * sum(len(names) > 1 for names in named) > len(named)

    stated = file.logs.columns.content
    return next(filter(holds_transcripts, [stated] if stated else file.columns), None)


def is_timed_transcript(text: str, fewest_lines: int) -> bool:
    if not _NOTICE.match(text):
        return False
    return sum(bool(match and match["before"]) for _, match in _lines(text)) >= fewest_lines


def messages_in(
    text: Any, reader: MessageReader, starts: Iterable[Any], customers: Container[str] = ()
) -> list[dict[str, Any]]:
    """`starts` are the times of its record, which may give a day to its times of day."""
    lines = _lines(text)
    is_timed = any(match and match["before"] for _, match in lines)
    names = [match["name"] for _, match in lines if match and (match["before"] or not is_timed)]
    roles = reader.with_other_side(names, customers) if is_timed else _roles(names, reader, customers)
    found: list[tuple[str, str | None, list[str]]] = []
    for line, match in lines:
        if match and (match["name"] in roles or reader.side_of(match["name"])):
            found.append(
                (roles.get(match["name"], match["name"]), match["before"] or match["after"], [match["text"]])
            )
        elif found and not _NOTICE.match(line):
            found[-1][2].append(line)
        else:
            found.append(("note", None, [line]))  # a notice or a title
    written = [time for _, time, _ in found]
    # A time of day alone cannot place the cut.
    times = full_times(written, "", starts, reader.source) or [
        None if is_relative(time) else time for time in written
    ]
    return [
        {"role": role, "timestamp": time, "content": "\n".join(texts).strip()}
        for (role, _, texts), time in zip(found, times, strict=True)
    ] or [{"role": "note", "timestamp": None, "content": ""}]


def _read(file: Export) -> Table:
    column, reader = str(_column(file)), MessageReader(file.logs, file.notes)

    def messages(
        row: dict[str, Any], reader: MessageReader = reader, is_dated: bool = True
    ) -> list[dict[str, Any]]:
        return messages_in(value_at(row, column), reader, starts_of(row, file.logs) if is_dated else ())

    # A row's time that only now and then fits its times of day does so by chance.
    quiet = MessageReader(file.logs, Counter())
    are_timed = [any(message["timestamp"] for message in messages(row, quiet)) for row in file.first_records]
    messages_of = partial(messages, is_dated=sum(are_timed) >= 0.9 * len(are_timed))

    # The row's own time is not that of each message.
    ids = {"conversation_id": "conversation_id chat_id session_id thread_id ticket_id id"}
    return unpacked(file, "Transcripts", ("role", "content", "timestamp"), messages_of, ids, emptied=column)


def _roles(names: list[str], reader: MessageReader, customers: Container[str]) -> dict[str, str]:
    """A line such as `Price: 40` inside a message names no speaker."""
    counts = Counter(names)
    known = [name for name in counts if reader.side_of(name)]
    repeated = [name for name in counts if name not in known and (counts[name] > 1 or name == names[0])]
    if {"agent", "customer"} <= set(map(reader.side_of, known)):
        reader.content.notes[_NAME_LEFT_IN] += sum(counts[name] for name in repeated)
        return {name: name for name in known}
    speakers = [*known, *repeated]
    return reader.with_other_side(speakers if len(speakers) > 1 else counts, customers)


FORMAT = InputFormat("Transcripts", lambda file: file.lacks_role and _column(file) is not None, _read)
