"""Intercom conversations, turned into the native form."""

from html.parser import HTMLParser
from typing import Any

_CUSTOMERS = ("user", "lead", "contact")
_BLOCKS = {"p", "br", "div", "li", "tr", "h1", "h2", "h3", "h4"}


def is_intercom(record: Any) -> bool:
    return isinstance(record, dict) and "conversation_parts" in record


def from_intercom(record: Any) -> Any:
    try:
        listed = record["conversation_parts"]
        opening = {**(record.get("source") or {}), "created_at": record.get("created_at")}
        parts = [opening, *(listed["conversation_parts"] if isinstance(listed, dict) else listed)]
        parts = [part for part in parts if part.get("body")]
        contact: dict[str, Any] = next(iter((record.get("contacts") or {}).get("contacts") or []), {})
        authors = [part["author"] for part in parts if part["author"]["type"] in _CUSTOMERS]
        email = next((found["email"] for found in (*authors, contact) if found.get("email")), None)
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
