"""Refuse inputs that do not fit together, since a wrong join or cut would go unseen."""

import math
from collections import Counter
from collections.abc import Mapping

from walkaway.core.errors import InputError
from walkaway.ingestion.bad_rows import OWN_TIMES_ADVICE
from walkaway.store.database import Store


class ZoneNeeded(InputError):
    def __init__(self, message: str, kind: str = "") -> None:
        super().__init__(message)
        self.kind = kind  # of the input whose times have none


class TimesNeeded(InputError):
    """Payments have times, and messages have none."""


def verify_joins(store: Store, example_customer_ids: Mapping[str, str]) -> None:
    _verify_zones(store)
    (joins,) = store.records("ingest/joins")
    if joins["uncuttable_path"]:
        raise TimesNeeded(
            f"{joins['uncuttable_path']}: payments have times but these messages have none of their own, so chat after "
            f"a payment cannot be cut. {OWN_TIMES_ADVICE} Or, if no payment came before "
            "the end of its chat, set paid_after_chat = true in [outcomes]."
        )

    if joins["nearly_matched_id"]:
        raise InputError(
            "A payment names a conversation that the logs have only in another letter case or with other leading "
            "zeros. A spreadsheet has probably changed the ids in one file; export it again, with its ids as text.",
            f"The payment names {joins['nearly_matched_id']!r}.",
        )

    def ids(kind: str, conversation_id: str | None) -> str:
        named = {"conversation": conversation_id, "customer": example_customer_ids.get(kind)}
        return f"An id in the {kind}: " + (
            ", ".join(f"{of} {id!r}" for of, id in named.items() if id) or "not kept"
        )

    for kind, conversation_id in (("payments", joins["example_paid_conversation_id"]), ("profiles", None)):
        if joins[kind] and not joins[f"matched_{kind}"]:
            raise InputError(
                f"None of the {joins[kind]:,} {kind} matches a conversation. They join by conversation_id, "
                f"else by customer_id; check those columns in [[{kind}]] and [[logs]], or give an id_map. "
                "Nothing was stored.",
                f"{ids(kind, conversation_id)}\n{ids('logs', joins['example_conversation_id'])}",
            )


def hours_from_chats(store: Store) -> Counter[int]:
    """How many payments lie each whole number of hours after their chat. More come just after its end than before."""
    return Counter(math.floor(hours + 0.4) for (hours,) in store.run("ingest/payment_gaps").fetchall())


def _verify_zones(store: Store) -> None:
    query = "select kind, path, has_zone_column from sources where is_active and {} order by all"
    zoned, bare = (
        store.execute(query.format(flag)).fetchall() for flag in ("has_zoned_times", "has_bare_times")
    )
    if not zoned or not bare:
        return
    # A till names the shop's zone whatever the logs do, so UTC may stand if the payments bear it out.
    if all(kind == "payments" and has_column for kind, _, has_column in zoned) and bare[-1][0] == "logs":
        hours = hours_from_chats(store)
        if 2 * hours[0] > hours.total():
            return
    kind, path, _ = bare[0]
    others = "others in it have" if path == zoned[0][1] else f"those in {zoned[0][1]} have"
    raise ZoneNeeded(
        f"{path}: times here have no zone, but {others} one. A wrong guess would move the cut. "
        f'Set timezone in [[{kind}]], such as timezone = "UTC".',
        kind,
    )
