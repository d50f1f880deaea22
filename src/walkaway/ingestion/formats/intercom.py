"""Intercom conversations, turned into the native form."""

import re
from typing import Any

from walkaway.core.errors import InputError
from walkaway.core.messages import ATTACHMENT, ContentReader
from walkaway.ingestion.formats.chats import native_lines
from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.json_values import first_at, value_at
from walkaway.ingestion.layout import Layout
from walkaway.ingestion.mending import text_of_html
from walkaway.ingestion.rows import NativeLines

_CUSTOMERS = ("user", "lead", "contact")
_LAYOUT = Layout(roles={"agent": "team", "customer": "contact"})
# A reply that also assigns, opens or closes the conversation has that for its type.
_SEEN = re.compile(
    r"comment|quick_reply|(?!note)(.*assign.*|(re)?open|close|(un|timer_un)?snoozed?|.*_and_reopen)"
)
_UNSEEN = re.compile(r"note.*|.*summary.*|(conversation|custom_action|participant|priority|fin|ticket)_.*")
_MOST_PARTS = 500
_READ_SHORT = (
    f"Intercom's API gives at most the last {_MOST_PARTS} parts of a conversation. Conversations that lack earlier "
    "ones: #. To read them whole, fetch their other pages of parts, or use Intercom's data export."
)


def _recognise(file: Export) -> bool:
    return file.is_json and any(
        "conversation_parts" in record or (record.get("type") == "conversation" and "source" in record)
        for record in file.first_records
    )


def _read(file: Export) -> NativeLines:
    content = ContentReader(file.logs.text_parts, file.notes)
    conversations = ((line, _conversation(file, line, record, content)) for line, record in file.records())
    return native_lines("Intercom", file, conversations, file.logs.with_columns("customer_id"), _LAYOUT)


def _conversation(file: Export, line: int, record: Any, content: ContentReader) -> Any:
    if isinstance(record, dict) and record.get("source") and record.get("conversation_parts") is None:
        raise InputError(
            f"{file}, line {line}: a page of Intercom's list or search, which holds only each conversation's first "
            "message and none of its parts. Fetch each one with GET /conversations/{id}, and name those files alone."
        )
    try:
        listed = record["conversation_parts"]
        later = listed["conversation_parts"] if isinstance(listed, dict) else listed
        stated = value_at(listed, "total_count") or 0
        if len(later) >= _MOST_PARTS or len(later) < stated or value_at(listed, "pages.next"):
            file.notes[_READ_SHORT] += 1
        opening = {**(record.get("source") or {}), "created_at": record.get("created_at")}
        parts = [part for part in (opening, *later) if part.get("body") or part.get("attachments")]
        contact: dict[str, Any] = next(iter((record.get("contacts") or {}).get("contacts") or []), {})
        authors = [part["author"] for part in parts if part["author"]["type"] in _CUSTOMERS]
        email = next((person["email"] for person in (*authors, contact) if person.get("email")), None)
        return {
            **record,
            # Other systems know the customer by address or by the team's own id, not by Intercom's.
            "customer_id": email or contact.get("external_id") or contact.get("id"),
            "email": email,
            "external_id": contact.get("external_id"),
            "contact_id": contact.get("id"),
            "messages": [_message(part, content) for part in parts],
        }
    except (KeyError, TypeError, AttributeError):
        # It is set aside as a bad row, which erasure finds by its customer.
        customer = first_at(
            record, "source.author.email contacts.contacts.0.external_id contacts.contacts.0.id"
        )
        return {"id": record.get("id"), "customer_id": customer} if isinstance(record, dict) else record


def _message(part: dict[str, Any], content: ContentReader) -> dict[str, Any]:
    part_type, body = str(part.get("part_type") or "comment"), part.get("body") or ""
    is_seen = bool(_SEEN.fullmatch(part_type)) or content.kind_of(part_type) == "text"
    if not is_seen and not _UNSEEN.fullmatch(part_type):
        content.note_unknown(part_type)
    has_attachment = part.get("attachments") or "<img" in body
    return {
        "role": part["author"]["type"] if is_seen else "note",
        "content": text_of_html(body) or ATTACHMENT * bool(has_attachment),
        "timestamp": part.get("created_at"),
    }


FORMAT = InputFormat("Intercom", _recognise, _read)
