"""One batch's way through OpenAI's Batch API: upload, start, wait, download, delete."""

import asyncio
import json
from collections.abc import AsyncIterable, Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from openai.types import Batch
from tenacity import AsyncRetrying, retry_if_exception, stop_after_delay, wait_exponential

from walkaway.core.errors import RunError
from walkaway.llm.batch_ledger import BatchLedger, ProviderBatch
from walkaway.llm.calls import Reply
from walkaway.llm.completions import read_completion
from walkaway.llm.faults import Fault
from walkaway.llm.transport import Transport

PATH = "/v1/chat/completions"
# In seconds.
FIRST_POLL = 0.25
LONGEST_POLL = 60.0
PATIENCE = 600.0  # with a provider that cannot be reached
_TRANSFER = 1800.0

_ENDED = ("completed", "failed", "expired", "cancelled")
_RESUME = "Nothing is lost: run the same command again to collect what it has finished."

Result = TypeVar("Result")
Outcomes = dict[str, Reply | Fault]


class BatchApi:
    def __init__(self, transport: Transport, ledger: BatchLedger, name: str) -> None:
        self._transport, self._ledger, self._name = transport, ledger, name
        self._files, self._batches = transport.client.files, transport.client.batches
        self._with: dict[str, Any] = {"extra_headers": transport.headers}

    async def start(self, batch: ProviderBatch, lines: bytes) -> None:
        await self._ledger.add(batch)
        try:
            await self._upload_and_create(batch, lines)
        except Refused:
            await self.collect(batch, None, {})
            raise

    async def _upload_and_create(self, batch: ProviderBatch, lines: bytes) -> None:
        file = (batch.file_name, lines, "application/jsonl")
        # After a lost reply the file or the batch may be there already, and a second batch would be paid for too.
        batch.input_file_id = await self._persist(
            lambda: _id_of(self._files.create(file=file, purpose="batch", **self._with)),
            lambda: self._find_file(batch),
        )
        await self._ledger.update(batch)
        created = {
            "input_file_id": batch.input_file_id,
            "endpoint": PATH,
            "completion_window": "24h",
            **self._with,
        }
        batch.batch_id = await self._persist(
            lambda: _id_of(self._batches.create(**created)), lambda: self._find_batch(batch)
        )
        await self._ledger.update(batch)

    async def find_again(self, batch: ProviderBatch) -> None:
        """Fill in the ids that a killed run had no time to store."""
        batch.input_file_id = batch.input_file_id or await self._persist(lambda: self._find_file(batch))
        if batch.input_file_id and not batch.batch_id:
            batch.batch_id = await self._persist(lambda: self._find_batch(batch))

    async def cancel(self, batch: ProviderBatch) -> None:
        # One that has ended cannot be cancelled.
        with suppress(Fault):
            async with self._transport.exchange(_TRANSFER):
                await self._batches.cancel(str(batch.batch_id), **self._with)

    async def wait(self, batch: ProviderBatch) -> Batch | None:
        """Returns it once it has ended, or None if the provider no longer knows it."""
        title, shown, pause = f"batch for {self._name}", 0, FIRST_POLL
        self._ledger.progress.say(
            f"Waiting for batch {batch.batch_id} of {len(batch.notes):,} calls to {self._name}."
        )
        self._ledger.progress.begin(title, len(batch.notes))
        while state := await self._unless_gone(
            lambda: self._batches.retrieve(str(batch.batch_id), **self._with)
        ):
            counts = state.request_counts
            done = (
                len(batch.notes)
                if state.status in _ENDED
                else counts.completed + counts.failed
                if counts
                else 0
            )
            for _ in range(shown, shown := max(shown, min(done, len(batch.notes)))):
                self._ledger.progress.advance(title)
            if state.status in _ENDED:
                return state
            await asyncio.sleep(pause)
            pause = min(1.3 * pause, LONGEST_POLL)
        return None

    async def collect(
        self, batch: ProviderBatch, state: Batch | None, sent: Mapping[str, Sequence[str]]
    ) -> Outcomes:
        """Store the answers, and then delete the files. A call that expired has no outcome."""
        results = [file for file in (state.error_file_id, state.output_file_id) if file] if state else []
        outcomes: Outcomes = {}
        for file in results:
            outcomes |= self._read(await self._download(file), batch, sent)
        await self._ledger.store_answers(
            batch, {key: one for key, one in outcomes.items() if isinstance(one, Reply)}
        )
        for file in filter(None, (batch.input_file_id, *results)):
            await self._delete(file)
        await self._ledger.remove(batch)
        return outcomes

    def _read(self, content: bytes, batch: ProviderBatch, sent: Mapping[str, Sequence[str]]) -> Outcomes:
        outcomes: Outcomes = {}
        for line in filter(bytes.strip, content.split(b"\n")):
            try:
                record = json.loads(line)
                key, response = record["custom_id"], record.get("response") or {}
                has_expired = not response and (record.get("error") or {}).get("code") == "batch_expired"
                status, text = (
                    int(response.get("status_code") or 200),
                    json.dumps(response.get("body") or record),
                )
            except (ValueError, LookupError, TypeError, AttributeError):
                raise RunError(
                    f"{self._name} returned a batch's results in a form that cannot be read. {_RESUME}"
                ) from None
            # A conversation may have been erased since.
            if key in batch.notes and not has_expired:
                notes, texts = batch.notes[key], sent.get(key, ())
                if not (status == 200 and (outcome := read_completion(text, texts, notes))):
                    fault = self._transport.fault(status, text, {}, texts)
                    fault.may_be_billed = False
                    outcomes[key] = fault.as_reply(notes) or fault
                else:
                    outcomes[key] = outcome
        return outcomes

    async def _download(self, file: str) -> bytes:
        response = await self._unless_gone(lambda: self._files.content(file, **self._with))
        return response.content if response else b""

    async def _delete(self, file: str) -> None:
        await self._unless_gone(lambda: self._files.delete(file, **self._with))

    async def _find_file(self, batch: ProviderBatch) -> str | None:
        return await _first(self._files.list(purpose="batch", **self._with), "filename", batch.file_name)

    async def _find_batch(self, batch: ProviderBatch) -> str | None:
        return await _first(self._batches.list(**self._with), "input_file_id", batch.input_file_id)

    async def _unless_gone(self, call: Callable[[], Awaitable[Result]]) -> Result | None:
        return await self._persist(call, may_be_gone=True)

    async def _persist(
        self,
        call: Callable[[], Awaitable[Result]],
        find: Callable[[], Awaitable[Result | None]] | None = None,
        may_be_gone: bool = False,
    ) -> Result | None:
        """Before it tries again, it asks `find` whether the last try worked after all."""
        retrying = AsyncRetrying(
            retry=retry_if_exception(lambda error: isinstance(error, Fault) and error.may_pass),
            stop=stop_after_delay(PATIENCE),
            wait=wait_exponential(FIRST_POLL, LONGEST_POLL),
            reraise=True,
        )
        try:
            async for attempt in retrying:
                with attempt:
                    async with self._transport.exchange(_TRANSFER):
                        found = await find() if find and attempt.retry_state.attempt_number > 1 else None
                        return found or await call()
        except Fault as fault:
            if fault.may_pass:
                raise RunError(
                    f"The Batch API of {self._name} {fault.cause}. {_RESUME}", fault.said
                ) from None
            if not (may_be_gone and fault.status == 404):
                cause = "does not exist; remove batch = true" if fault.status in (404, 405) else fault.cause
                raise Refused(f"The Batch API of {self._name} {cause}.", fault.said) from None
        return None


class Refused(RunError):
    """The provider turned a request down, and so did nothing."""


async def _id_of(created: Awaitable[Any]) -> str:
    return str((await created).id)


async def _first(listed: AsyncIterable[Any], field: str, value: str | None) -> str | None:
    async for item in listed:
        if getattr(item, field, None) == value:
            return str(item.id)
    return None
