"""Stop on rows that cannot be read, and name the setting that would settle them."""

from typing import Any

from walkaway.core.errors import InputError
from walkaway.core.limits import ID_CHARACTERS, MESSAGE_CHARACTERS, PROFILE_CHARACTERS
from walkaway.ingestion.document import Document
from walkaway.ingestion.mapped_table import MappedTable
from walkaway.ingestion.times import BEFORE_ZONE
from walkaway.store.database import Store

_WRONG_WIDTH = "not as many cells as the header"
_TIME_ADVICE = (
    "Write times like 2026-03-01T09:00:00Z. A date alone cannot place the cut, nor can a time alone."
)
OWN_TIMES_ADVICE = (
    "Name the messages' times with columns.timestamp in [[logs]]. If a record lists its messages with offsets or times "
    "of day, name its own time with columns.started_at, and the zone of those times with timezone."
)
_STATUS_ADVICE = (
    "Place it under statuses.paid, statuses.refunded, statuses.pending or statuses.unpaid in [[payments]]."
)
_ADVICE = {
    "unknown role": "Place it under roles.agent, roles.customer or roles.other in [[logs]].",
    "unknown status": _STATUS_ADVICE,
    "the status means unpaid, but there is a payment time": f"Say what that status means. {_STATUS_ADVICE}",
    "a status that means paid in some shops and unpaid in others": _STATUS_ADVICE,
    "unreadable time": _TIME_ADVICE,
    "no time, though other messages have one": OWN_TIMES_ADVICE,
    "no role": 'Name the field that says who spoke in [[logs]]: columns.role = "...".',
    "unreadable payment time": f"{_TIME_ADVICE} If no payment came before the end of its chat, set "
    "paid_after_chat = true in [outcomes].",
    "a spreadsheet has rounded this id": "Export the file again, with its ids as text.",
    "a message past the length limit": f"The limit is {MESSAGE_CHARACTERS:,} characters.",
    "a profile past the length limit": f"The limit is {PROFILE_CHARACTERS:,} characters. Leave out its long fields.",
    "an id past the length limit": f"The limit is {ID_CHARACTERS:,} characters. Check which column holds the ids.",
}
# These say that the file as a whole is not what it seems, however few rows show it.
_NEVER_SET_ASIDE = ["a spreadsheet has rounded this id", *(why for why in _ADVICE if why.endswith("limit"))]


def add_malformed_rows(store: Store, document: Document, table: MappedTable) -> None:
    rows: list[dict[str, Any]] = []
    for line, cells in table.table.malformed:
        rows.append({"row_id": -line, "line": line, "reason": _WRONG_WIDTH})
        if "role" in table.standard:
            # Only a first cell is sure to be in its column. With no id, the row's conversation would look whole.
            if table.standard["conversation_id"] != [0] or not cells[0].strip():
                raise InputError(f"{document}, line {line}: {_WRONG_WIDTH}; check its quotes and separators")
            # The customer's id is only for erasure to find the row by.
            customer = next(
                (cells[place] for place in table.standard["customer_id"] if place < len(cells)), None
            )
            rows[-1] |= {"conversation_id": cells[0].strip(), "customer_id": customer}
    store.insert("bad_rows", rows)


def stop_on_bad_rows(store: Store, document: Document, rows: int, max_share: float | None) -> None:
    """With no share, a single bad row stops the run."""
    is_grave = "list_contains(?, reason)"
    count, grave = store.execute(
        f"select count(*), count(*) filter ({is_grave}) from bad_rows", _NEVER_SET_ASIDE
    ).fetchall()[0]
    if count <= (max_share or 0) * rows and not grave:
        return
    query = f"select line, reason, value from bad_rows order by {is_grave} desc, line limit 5"
    first = store.execute(query, _NEVER_SET_ASIDE).fetchall()
    lines = [f"{document}, line {line}: {reason}." for line, reason, _ in first]
    limit = "" if max_share is None or grave else f", more than outcomes.max_bad_share ({max_share:.0%})"
    lines.append(f"{count:,} of {rows:,} rows cannot be read{limit}. Nothing was stored.")
    lines.extend({_ADVICE[reason]: None for _, reason, _ in first if reason in _ADVICE})
    values = [
        f"Line {line} has {value[:60].replace(BEFORE_ZONE, ' ')!r}."
        for line, _, value in first
        if value is not None
    ]
    raise InputError("\n".join(lines), "\n".join(values))
