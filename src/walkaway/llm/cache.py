"""Raw replies in DuckDB, each linked to the conversations that its request quotes."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields

from walkaway.core.clock import now
from walkaway.core.digest import digest
from walkaway.llm.calls import Reply, Request
from walkaway.llm.completions import broke_off, in_usual_terms
from walkaway.llm.function_model import LEFT
from walkaway.store.database import Store


def call_key(identity: str, request: Request) -> str:
    """Fields that are not set stay out, so that adding one to `Request` keeps the stored keys valid."""
    values = {field.name: getattr(request, field.name) for field in fields(request) if field.compare}
    given = {name: value for name, value in values.items() if value is not None}
    return digest(identity, given)


def read_replies(store: Store, keys: Sequence[str]) -> dict[str, Reply]:
    query = "select call_key, reply from calls where call_key in (select unnest(string_split(?, ' ')))"
    rows = store.execute(query, " ".join(keys)).fetchall()
    replies = {key: in_usual_terms(Reply(**json.loads(reply))) for key, reply in rows}
    return {
        key: reply
        for key, reply in replies.items()
        if reply.finish_reason == LEFT or not broke_off(reply.finish_reason)
    }


def write_replies(
    store: Store, replies: Mapping[str, tuple[str, Reply]], links: Iterable[tuple[str, str]]
) -> None:
    """`replies` maps a key to the model's identity and its reply; a link is a key and a conversation id."""
    answered_at = now()
    rows = [
        {
            "call_key": key,
            "model_identity": identity,
            "returned_model": reply.model,
            "reply": json.dumps(vars(reply), ensure_ascii=False),
            "answered_at": answered_at,
        }
        for key, (identity, reply) in replies.items()
    ]
    link_rows = [{"call_key": key, "conversation_id": conversation_id} for key, conversation_id in links]
    with store.transaction():
        store.insert("calls", rows, on_conflict="or replace")
        store.insert("call_conversations", link_rows, only_new=True)


def last_returned_model(store: Store, identity: str) -> str | None:
    name: str | None = store.value(
        "select arg_max(returned_model, answered_at) from calls where model_identity = ?", identity
    )
    return name
