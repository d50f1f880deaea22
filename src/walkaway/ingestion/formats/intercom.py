"""Intercom conversations, turned into the native form."""

from html.parser import HTMLParser
from typing import Any

from walkaway.core.settings.sources import LogColumns, LogSource
from walkaway.ingestion.formats.chats import as_native_lines
from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.json_records import is_json
from walkaway.ingestion.rows import NativeLines, in_batches

_CUSTOMERS = ("user", "lead", "contact")
_BLOCKS = {"p", "br", "div", "li", "tr", "h1", "h2", "h3", "h4"}


def _recognise(file: Export) -> bool:
    return "conversation_parts" in file.columns and is_json(file)


def _read(file: Export) -> NativeLines:
    assert isinstance(file.source, LogSource)
    columns = LogColumns(customer_id=file.source.columns.customer_id)
    conversations = ((line, _conversation(record)) for line, record in file.records())
    lines = as_native_lines(
        conversations, file.source.model_copy(update={"columns": columns}), needs_ids=False
    )
    return NativeLines("Intercom", in_batches(lines), is_converted=True)


def _conversation(record: Any) -> Any:
    try:
        listed = record["conversation_parts"]
        opening = {**(record.get("source") or {}), "created_at": record.get("created_at")}
        parts = [opening, *(listed["conversation_parts"] if isinstance(listed, dict) else listed)]
        parts = [part for part in parts if part.get("body")]
        contact: dict[str, Any] = next(iter((record.get("contacts") or {}).get("contacts") or []), {})
        authors = [part["author"] for part in parts if part["author"]["type"] in _CUSTOMERS]
        email = next((person["email"] for person in (*authors, contact) if person.get("email")), None)
        return {
            # Other systems know the customer by address or by the team's own id, not by Intercom's.
            "customer_id": email or contact.get("external_id") or contact.get("id"),
            "email": email,
            "external_id": contact.get("external_id"),
            "contact_id": contact.get("id"),
            "id": record.get("id"),
            "messages": [_message(part) for part in parts],
        }
    except (KeyError, TypeError, AttributeError):
        return {"id": record.get("id")} if isinstance(record, dict) else record  # set aside as a bad row


def _message(part: dict[str, Any]) -> dict[str, Any]:
    author = part["author"]["type"]
    role = {"team": "agent", "contact": "user"}.get(author, author)
    is_note = str(part.get("part_type")).startswith("note")
    return {
        "role": "note" if is_note else role,
        "content": _text_of(part["body"]),
        "timestamp": part.get("created_at"),
    }


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _BLOCKS:
            self.pieces.append("\n")

    def handle_data(self, data: str) -> None:
        self.pieces.append(data)


def _text_of(html: str) -> str:
    parser = _Text()
    parser.feed(html)
    parser.close()
    return "\n".join(filter(None, map(str.strip, "".join(parser.pieces).splitlines())))


FORMAT = InputFormat("Intercom", _recognise, _read)
