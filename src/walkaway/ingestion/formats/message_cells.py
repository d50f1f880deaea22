"""Tables with a whole message as JSON in one cell, as LangChain and n8n keep a chat's history."""

from walkaway.ingestion.formats.input_format import Export, InputFormat
from walkaway.ingestion.formats.unpacking import unpacked
from walkaway.ingestion.json_values import decoded
from walkaway.ingestion.messages import MessageReader, is_message
from walkaway.ingestion.rows import Table


def _column(file: Export) -> str | None:
    def holds_messages(column: str) -> bool:
        cells = [decoded(record.get(column)) for record in file.first_records[:20]]
        return 2 * sum(isinstance(cell, dict) and is_message(cell) for cell in cells) > len(cells)

    return next(filter(holds_messages, file.columns), None)


def _recognise(file: Export) -> bool:
    return file.lacks_role and _column(file) is not None


def _read(file: Export) -> Table:
    column, reader = str(_column(file)), MessageReader(file.logs.with_columns("private"), file.notes)
    # The history is in the order of its serial ids, which a query need not keep.
    is_numbered = all(str(record.get("id")).isdecimal() for record in file.first_records)
    order = {"order": "id"} if is_numbered else {}
    return unpacked(file, "Messages", ("role", "content"), lambda row: [reader.read(row[column])], order)


FORMAT = InputFormat("Message cells", _recognise, _read)
