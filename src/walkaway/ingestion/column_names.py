"""The names under which exports hold each thing that walkaway needs. The likeliest comes first."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

_CONVERSATION = "conversation_id conversation chat_id session_id thread_id ticket_id dialogue_id dialog_id"
_CUSTOMER = "customer_id user_id contact_id customer_email user_email email customer"

_USUAL = {
    "logs": {
        "conversation_id": _CONVERSATION,
        "customer_id": _CUSTOMER,
        "timestamp": "timestamp sent_at created_at datetime date_time time ts created date",
        "role": "role speaker sender_type author_type from sender author type",
        "content": "content text message body value utterance parts",
        "paid": "paid",
        "paid_at": "paid_at",
        "language": "language lang",
        "messages": "messages conversations utterances turns",
    },
    "payments": {
        "conversation_id": _CONVERSATION,
        "customer_id": _CUSTOMER,
        "paid_at": "paid_at payment_time payment_date created_date created created_at timestamp datetime time date",
        "amount": "amount total amount_paid price",
        "status": "status financial_status payment_status state paid",
    },
    "profiles": {"conversation_id": _CONVERSATION, "customer_id": _CUSTOMER},
}


@lru_cache(4096)
def plain(name: str) -> str:
    return re.sub(r"[\s_\-\ufeff]+", "", unicodedata.normalize("NFKC", name)).casefold()


@lru_cache(4096)
def bare(name: str) -> str:
    """Without a remark such as (UTC), (USD) or Stripe's (metadata)."""
    return re.sub(r"\(.*\)$", "", plain(name))


def usual_names(kind: str, standard: str) -> list[str]:
    return [plain(name) for name in _USUAL[kind].get(standard, "").split()]


def known_names(kind: str, stated: Iterable[str]) -> set[str]:
    return {name for standard in _USUAL[kind] for name in usual_names(kind, standard)} | set(
        map(bare, stated)
    )


def candidates(kind: str, standard: str, names: Sequence[str]) -> list[int]:
    """The places of all names that may stand for it, best first."""
    usual = usual_names(kind, standard)
    ranked = [
        (usual.index(bare(name)), bare(name) != plain(name), place)
        for place, name in enumerate(names)
        if bare(name) in usual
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
