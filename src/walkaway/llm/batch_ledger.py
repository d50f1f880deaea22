"""The record of one model's batches at its provider, from which a later run can finish what a killed one began."""

import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from walkaway.core.progress import Progress
from walkaway.llm.cache import write_replies
from walkaway.llm.calls import Reply
from walkaway.store.database import Store


@dataclass
class ProviderBatch:
    """Each id is stored as soon as the provider has given it."""

    file_name: str
    notes: dict[str, list[str]]  # by call key
    input_file_id: str | None = None
    batch_id: str | None = None


def describe_open_batches(store: Store) -> list[str]:
    rows = store.execute(
        "select model_identity, batch_id, file_name from provider_batches order by all"
    ).fetchall()
    return [
        f"An earlier run left the batch {batch_id or name} for {json.loads(identity)[1]} at its provider, which bills "
        "it and holds its text. The next run with that model's settings as they were collects it and deletes its files."
        for identity, batch_id, name in rows
    ]


@dataclass(frozen=True)
class BatchLedger:
    identity: str
    in_store: Callable[
        ..., Awaitable[Any]
    ]  # calls a function with the store and its arguments, on one thread
    until_quiet: Callable[[], Awaitable[None]]  # returns once the run has asked all that it can for now
    progress: Progress

    async def open_batches(self) -> list[ProviderBatch]:
        return list(await self.in_store(_read, self.identity))

    async def add(self, batch: ProviderBatch) -> None:
        await self.in_store(_add, self.identity, batch)

    async def update(self, batch: ProviderBatch) -> None:
        query = "update provider_batches set input_file_id = ?, batch_id = ? where file_name = ?"
        await self.in_store(Store.execute, query, batch.input_file_id, batch.batch_id, batch.file_name)

    async def store_answers(self, batch: ProviderBatch, replies: Mapping[str, Reply]) -> None:
        def write(store: Store) -> None:
            write_replies(store, {key: (self.identity, reply) for key, reply in replies.items()}, ())
            store.execute("delete from batched_calls where file_name = ?", batch.file_name)

        await self.in_store(write)

    async def remove(self, batch: ProviderBatch) -> None:
        query = "delete from provider_batches where file_name = ?"
        await self.in_store(Store.execute, query, batch.file_name)


def _read(store: Store, identity: str) -> list[ProviderBatch]:
    def notes_of(name: str) -> dict[str, list[str]]:
        calls = store.execute("select call_key, notes from batched_calls where file_name = ?", name)
        return {key: json.loads(notes) for key, notes in calls.fetchall()}

    rows = "select file_name, input_file_id, batch_id from provider_batches where model_identity = ?"
    found = store.execute(rows, identity).fetchall()
    return [ProviderBatch(name, notes_of(name), *ids) for name, *ids in found]


def _add(store: Store, identity: str, batch: ProviderBatch) -> None:
    name = {"file_name": batch.file_name}
    calls = [{**name, "call_key": key, "notes": json.dumps(notes)} for key, notes in batch.notes.items()]
    with store.transaction():
        store.insert("provider_batches", [{**name, "model_identity": identity}])
        store.insert("batched_calls", calls)
