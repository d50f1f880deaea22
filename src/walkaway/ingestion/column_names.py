"""The names under which exports hold each thing that walkaway needs. The likeliest comes first."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

_CONVERSATION = "conversation_id conversation chat_id session_id thread_id ticket_id dialogue_id dialog_id"
_CUSTOMER = "customer_id user_id contact_id customer_email user_email email customer"
_PAID_AT = "paid_at date_paid_gmt date_paid paid_date payment_time payment_date"
_ORDERED_AT = "date_created_gmt date_created order_date ordered_at created_date created created_at"

_USUAL = {
    "logs": {
        "conversation_id": _CONVERSATION,
        "customer_id": _CUSTOMER,
        "timestamp": "timestamp date_unixtime timestamp_ms sent_at created_at datetime date_time time ts created date "
        "created_datetime create_time created_time created_on date_sent sent_date date_created created_date",
        "role": "role speaker sender_type author_type from sender author sender_name type",
        "content": "content text message body value utterance parts stripped_text body_text",
        "paid": "paid",
        "paid_at": "paid_at",
        "language": "language lang",
        "messages": "messages conversations utterances turns",
    },
    "payments": {
        "conversation_id": _CONVERSATION,
        "customer_id": f"{_CUSTOMER} billing_email buyer_email payer_email shopper_email "
        "customer.id customer.email billing.email",
        "paid_at": f"{_PAID_AT} {_ORDERED_AT} timestamp datetime time date",
        "ordered_at": _ORDERED_AT,
        "amount": "amount total amount_paid price total_collected total_amount order_total order_total_amount "
        "total_sales grand_total gross net_total net_sales 金额 金額",
        "status": "payment_status financial_status status transaction_status order_status state paid",
        "type": "event_type transaction_type type",
        "timezone": "timezone tz zeitzone fuseau_horaire zona_horaria タイムゾーン",
    },
    "profiles": {"conversation_id": _CONVERSATION, "customer_id": _CUSTOMER},
}


@lru_cache(4096)
def plain(name: str) -> str:
    return re.sub(r"[\s_\-\ufeff]+", "", unicodedata.normalize("NFKC", name)).casefold()


@lru_cache(4096)
def bare(name: str) -> str:
    """Without a remark such as (UTC), (USD) or Stripe's (metadata)."""
    return re.sub(r"(?<=.)\(.*\)$", "", plain(name))


def usual_names(kind: str, standard: str) -> list[str]:
    return [plain(name) for name in _USUAL[kind].get(standard, "").split()]


def known_names(kind: str, stated: Iterable[str]) -> set[str]:
    return {name for standard in _USUAL[kind] for name in usual_names(kind, standard)} | set(
        map(bare, stated)
    )


def is_payment_time(name: str) -> bool:
    """As against the time of an order, or of an attempt to pay."""
    return bare(name) in map(plain, _PAID_AT.split())


def candidates(kind: str, standard: str, names: Sequence[str]) -> list[int]:
    """The places of all names that may stand for it, best first."""
    return places_of(usual_names(kind, standard), names)


def places_of(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """Of the names that are among the wanted plain ones, in the wanted order."""
    ranked = [
        (wanted.index(spelling), spelling != plain(name), place)
        for place, name in enumerate(names)
        if (spelling := plain(name) if plain(name) in wanted else bare(name)) in wanted
    ]
    return [place for *_, place in sorted(ranked)]


def key_for(standard: str, record: Mapping[str, object], stated: str | None) -> str | None:
    """The key of a JSON object in a log that holds the standard field."""
    return _key_among(standard, tuple(record), stated)


@lru_cache(1024)
def _key_among(standard: str, keys: tuple[str, ...], stated: str | None) -> str | None:
    if stated is not None:
        return next((key for key in keys if plain(key) == plain(stated)), None)
    return next((keys[place] for place in candidates("logs", standard, keys)), None)
