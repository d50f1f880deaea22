"""Chatwoot's messages, from its table or its API. There a `User` is staff."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.json_values import first_at
from walkaway.ingestion.layout import Layout
from walkaway.ingestion.rows import Table

_SENDERS = {"user", "contact", "agentbot", "agent_bot", "captain::assistant", "captain_assistant"}
_TYPES = {"0", "1", "2", "3", "incoming", "outgoing", "activity", "template"}
LAYOUT = Layout(
    # Automations and activity lines have no sender.
    columns={"role": "sender_type sender.type message_type"},
    roles={
        "customer": "contact incoming 0 0.0",
        "agent": " ".join([*sorted(_SENDERS - {"contact"}), "outgoing template 1 3 1.0 3.0"]),
        "other": "activity 2 2.0",
    },
)


def is_chatwoot(messages: Sequence[Mapping[str, Any]]) -> bool:
    def values(paths: str) -> set[str]:
        found = (first_at(message, paths) for message in messages)
        return {str(value).strip().lower().removesuffix(".0") for value in found if value is not None} - {
            "null"
        }

    senders, types = values("sender_type sender.type"), values("message_type")
    has_own_types = bool(types) and types <= _TYPES and bool(values("private"))
    return senders <= _SENDERS and ("contact" in senders or has_own_types)


def _read(file: Export) -> Table:
    table = file.table()
    ids = {"customer_id": "customer_id contact_id sender.email sender_id sender.id"}
    return replace(
        table, form=f"Chatwoot {table.form}", layout=replace(LAYOUT, columns={**LAYOUT.columns, **ids})
    )


FORMAT = InputFormat(
    "Chatwoot",
    lambda file: not file.has("role") and is_chatwoot(file.first_records),
    _read,
    columns=("message_type",),
)
