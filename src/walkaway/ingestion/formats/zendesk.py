"""Zendesk's tickets with their comments, or a table of comments. The customer is the ticket's requester."""

from collections.abc import Iterator
from typing import Any

from walkaway.core.errors import InputError
from walkaway.ingestion.formats.chats import native_lines
from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.formats.unpacking import unpacked
from walkaway.ingestion.json_values import decoded, first_at
from walkaway.ingestion.messages import MessageReader
from walkaway.ingestion.rows import NativeLines, Table

_REQUESTER = "requester_id requester.id"
_AUTHOR = "author_id author.id"
_WITHOUT_COMMENTS = (
    "Zendesk tickets that came without their comments were left out: #. Zendesk leaves them out of a ticket over "
    "1 MB; fetch those from its comments API."
)
_COPIED = (
    "Comments by people who were copied on a Zendesk ticket were read as the agent's: #. To change that, "
    "place their ids under roles in [[logs]]."
)


def _ticket(record: Any) -> Any:
    inner = record.get("ticket") if isinstance(record, dict) else None
    return {**record, **inner} if isinstance(inner, dict) else record


def _recognise(file: Export) -> bool:
    columns = file.logs.columns
    has_requester = any(first_at(_ticket(record), _REQUESTER) for record in file.first_records)
    return has_requester and not (
        columns.role or columns.messages or file.has("role", "messages", "conversations")
    )


def _read(file: Export) -> NativeLines | Table:
    reader = MessageReader(file.logs, file.notes)

    def role(ticket: Any, comment: Any) -> str:
        author = _id(first_at(comment, _AUTHOR))
        if reader.side_of(author) or author is None:
            return author or ""
        if author == _id(first_at(ticket, _REQUESTER)):
            return "customer"
        copied = decoded(first_at(ticket, "email_cc_ids collaborator_ids"))
        if (
            isinstance(copied, list)
            and author in map(_id, copied)
            and author != _id(ticket.get("assignee_id"))
        ):
            file.notes[_COPIED] += 1
        return "system" if author == "-1" else "agent"

    if file.has("author_id"):
        columns = {"customer_id": "requester_email requester_id", "content": "plain_body body"}
        return unpacked(file, "Zendesk comments", ["role"], lambda row: [{"role": role(row, row)}], columns)
    if not any("comments" in _ticket(record) for record in file.first_records):
        raise InputError(
            f"{file}: these Zendesk tickets come without their comments. Use the full JSON export, or add each "
            "ticket's `comments` from the comments API."
        )

    def conversations() -> Iterator[tuple[int, Any]]:
        for line, record in file.records():
            if not isinstance(ticket := _ticket(record), dict):
                yield line, ticket
            elif not isinstance(comments := decoded(ticket.get("comments")), list):
                file.notes[_WITHOUT_COMMENTS] += 1
            else:
                messages = [
                    {
                        **comment,
                        "role": role(ticket, comment),
                        "content": first_at(comment, "plain_body body"),
                    }
                    for comment in comments
                    if isinstance(comment, dict)
                ]
                customer = first_at(ticket, f"requester.email via.source.from.address {_REQUESTER}")
                # A live chat's ticket opens with a line that names its customer.
                opening = str(first_at(messages, "0.content")).removeprefix("Conversation with ").strip()
                yield line, {**ticket, "customer_id": customer, "visitor_name": opening, "messages": messages}

    source = file.logs.with_columns("conversation_id", "customer_id", "paid", "paid_at", "started_at")
    return native_lines("Zendesk", file, conversations(), source)


def _id(value: Any) -> str | None:
    return None if value is None else str(value).strip().removesuffix(".0")


FORMAT = InputFormat("Zendesk", _recognise, _read, columns=("author_id", "requester_id", "public"))
