"""Tables with one exchange a row, such as Dify's `messages`: what the customer said, and the agent's answer."""

from collections.abc import Iterator
from typing import Any

from walkaway.core.errors import InputError
from walkaway.ingestion.column_names import places_of, plain
from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.formats.unpacking import unpacked
from walkaway.ingestion.json_values import value_at
from walkaway.ingestion.rows import Table

_USUAL = {
    "customer_text": "query question user_message user_input user_query user_text customer_message human_message "
    "prompt input request human user customer message",
    "agent_text": "answer response reply bot_message bot_response bot_reply assistant_message assistant_response "
    "ai_message ai_response agent_message agent_response agent_reply completion output assistant bot ai agent",
}
_CUSTOMERS = "customer_id user_id from_end_user_id end_user_id contact_id customer_email user_email email"


def _column(file: Export, standard: str) -> str | None:
    usual = places_of(list(map(plain, _USUAL[standard].split())), file.columns)
    return getattr(file.logs.columns, standard) or next((file.columns[place] for place in usual), None)


def _recognise(file: Export) -> bool:
    columns = file.logs.columns
    is_stated = bool(columns.customer_text or columns.agent_text)
    return is_stated or (
        file.lacks_role and not columns.content and all(_column(file, name) for name in _USUAL)
    )


def _read(file: Export) -> Table:
    asked, answered = (_column(file, name) for name in _USUAL)
    if not asked or not answered:
        raise InputError(f"{file}: name both columns.customer_text and columns.agent_text in [[logs]].")

    def messages(row: dict[str, Any]) -> Iterator[dict[str, Any]]:
        yield {"role": "user", "content": value_at(row, asked)}
        yield {"role": "assistant", "content": value_at(row, answered), "is_answer": "1"}

    # Emptied, a column of text that is named `customer` cannot be taken for an id.
    given = ("role", "content", "is_answer")
    return unpacked(file, "Exchanges", given, messages, {"customer_id": _CUSTOMERS}, emptied=asked)


FORMAT = InputFormat("Exchanges", _recognise, _read, columns=("query", "question", "answer", "response"))
