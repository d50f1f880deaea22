"""Warn of signs that an export was misread, whatever its format, and name the likely cause."""

import pandas as pd

from walkaway.ingestion.joins import hours_from_chats
from walkaway.store.database import Store
from walkaway.store.expectation_suites import failing_columns

_CHATS_OF_A_REGULAR = 3
_FEWEST_SHIFTED = 4
_FEWEST_SERVICE_CHATS = 2
_WARNINGS = {
    "markup_share": "{markup_share:.0%} of one side's messages are JSON or markup, and not words. The column of text "
    "probably holds a structure: give the path of the words in columns.content, or export plain text.",
    "garbled_share": "{garbled_share:.0%} of one side's messages look garbled. The file was probably opened or saved "
    "in the wrong encoding: export it again as UTF-8, or set encoding in [[logs]].",
    "dropped_share": "{dropped_share:.0%} of the text was dropped, as empty or as said by neither side. Check "
    "columns.content, columns.private, roles and text_parts in [[logs]].",
    "one_side_share": "one side has {one_side_share:.0%} of the messages. The other side's role is probably taken for "
    "this one's, or for a system's: check roles in [[logs]].",
    "largest_customer_share": "one customer id has {most_chats:,} of the {chats:,} conversations. It is probably "
    "shared by guests, or is the agent's or a tester's: list it under guests in [[logs]] or under "
    "outcomes.test_customers, or check columns.customer_id.",
    "service_share": "{service_chats:,} conversations were left out as service chat, begun after a payment, and only "
    "{buyers:,} buyers remain. A wrong time zone is the likely cause: check timezone in [[logs]] and [[payments]].",
    "shifted_share": "{shifted_share:.0%} of the payments near a chat lie about {shift} its end. The two probably have "
    "different time zones, which moves the cut: check timezone in [[logs]] and [[payments]].",
    "page_share": "{page_share:.0%} of the chats have exactly {page_length} messages, and none has more. Each is "
    "probably one page of a longer chat: export every page. Pages with the same conversation id are joined.",
    "says_paid_share": "{says_paid_share:.0%} of the non-buyers say that they have paid. Their payments are probably "
    "missing or unmatched: check the period of the payments, their statuses, and the ids by which they join.",
}


def reading_warnings(store: Store) -> list[str]:
    (figures,) = store.records("checks/reading")
    hours = hours_from_chats(store)
    shift, shifted = max(hours.items(), key=lambda pair: pair[1], default=(0, 0))
    is_shifted = shifted >= _FEWEST_SHIFTED and hours[0] <= 0.1 * hours.total()
    service = figures["service_chats"]
    figures |= {
        "largest_customer_share": (figures["most_chats"] - _CHATS_OF_A_REGULAR) / max(figures["chats"], 1),
        "service_share": service / (service + figures["buyers"]) if service >= _FEWEST_SERVICE_CHATS else 0,
        "shifted_share": shifted / hours.total() if is_shifted else 0,
        "shift": f"{abs(shift)} hour{'s' * (abs(shift) != 1)} {'after' if shift > 0 else 'before'}",
    }
    failing = failing_columns(store, "reading", pd.DataFrame([figures]))
    return [
        f"Warning, the input may be misread: {warning.format(**figures)}"
        for column, warning in _WARNINGS.items()
        if column in failing
    ]
