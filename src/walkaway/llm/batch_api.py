"""One batch's way through OpenAI's Batch API: upload, start, wait, download, delete."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Final, cast

from openai.types import Batch
from tenacity import AsyncRetrying, retry_if_exception, stop_after_delay, wait_exponential

from walkaway.core.errors import RunError
from walkaway.llm.batch_ledger import BatchLedger, ProviderBatch
from walkaway.llm.calls import Reply
from walkaway.llm.completions import read_completion
from walkaway.llm.faults import Fault, may_pass
from walkaway.llm.transport import Transport

PATH: Final = "/v1/chat/completions"
# In seconds.
FIRST_POLL = 0.25
LONGEST_POLL = 60.0
PATIENCE = 600.0  # with a provider that cannot be reached
_TRANSFER = 1800.0
_KEPT: Final = {"anchor": "created_at", "seconds": 14 * 86_400}  # the shortest that Azure takes

TOO_LARGE = re.compile(r"(token|request)_limit_exceeded|maximum_requests_exceeded|too_many_tasks")
_ENDED = ("completed", "failed", "expired", "cancelled")
_RESUME = "Nothing is lost: run the same command again to collect what it has finished."

Call = Callable[..., Awaitable[Any]]  # of the client, or another that takes `extra_headers`
Outcomes = dict[str, Reply | Fault]


class Refused(RunError):
    """The provider turned a request down, and so did nothing."""

    def __init__(self, message: str, fault: Fault) -> None:
        super().__init__(message, fault.said)
        self.is_too_large = bool(TOO_LARGE.search(fault.said))
        self.is_rejected = fault.kind == "rejected" and not self.is_too_large


class BatchApi:
    def __init__(self, transport: Transport, ledger: BatchLedger, name: str) -> None:
        self._transport, self._ledger, self._name = transport, ledger, name
        self._files, self._batches = transport.client.files, transport.client.batches

    async def start(self, batch: ProviderBatch, lines: bytes) -> None:
        await self._ledger.add(batch)
        upload = partial(
            self._files.create, file=(batch.file_name, lines, "application/jsonl"), purpose="batch"
        )
        create = partial(self._batches.create, endpoint=PATH, completion_window="24h")
        # After a lost reply the file or the batch may be there already, and a second batch would be paid for too.
        try:
            file = await self._expiring(upload, "expires_after", find=partial(self._find_file, batch))
            batch.input_file_id = file.id
            await self._ledger.update(batch)
            create = partial(create, input_file_id=file.id)
            made = await self._expiring(create, "output_expires_after", find=partial(self._find_batch, batch))
            batch.batch_id = made.id
            await self._ledger.update(batch)
        except Refused:
            await self.collect(batch, None, {})
            raise

    async def find_again(self, batch: ProviderBatch) -> None:
        """Fill in the ids that a killed run had no time to store."""
        if not batch.input_file_id and (file := await self._persist(self._find_file, batch)):
            batch.input_file_id = file.id
        if batch.input_file_id and not batch.batch_id:
            made = await self._persist(self._find_batch, batch)
            batch.batch_id = made.id if made else None

    async def cancel(self, batch: ProviderBatch) -> None:
        # One that has ended cannot be cancelled.
        with suppress(Fault):
            async with self._transport.exchange(_TRANSFER):
                await self._batches.cancel(str(batch.batch_id), extra_headers=self._transport.headers)

    async def wait(self, batch: ProviderBatch) -> Batch | None:
        """Returns it once it has ended, or None if the provider no longer knows it."""
        progress, title, size = self._ledger.progress, f"batch for {self._name}", len(batch.notes)
        progress.say(f"Waiting for batch {batch.batch_id} of {size:,} calls to {self._name}.")
        progress.begin(title, size)
        shown, pause = 0, FIRST_POLL
        while state := await self._persist(self._batches.retrieve, batch.batch_id, may_be_gone=True):
            counts = state.request_counts
            done = (counts.completed or 0) + (counts.failed or 0) if counts else 0
            while shown < (size if state.status in _ENDED else min(done, size)):
                progress.advance(title)
                shown += 1
            if state.status in _ENDED:
                break
            await asyncio.sleep(pause)
            pause = min(1.3 * pause, LONGEST_POLL)
        return cast(Batch | None, state)

    async def collect(
        self, batch: ProviderBatch, state: Batch | None, sent: Mapping[str, Sequence[str]]
    ) -> Outcomes:
        """Store the answers, and then delete the files. A call that expired has no outcome."""
        results = [file for file in (state.error_file_id, state.output_file_id) if file] if state else []
        outcomes: Outcomes = {}
        for file in results:
            if download := await self._persist(self._files.content, file, may_be_gone=True):
                outcomes |= self._read(download.content, batch, sent)
            elif sent:
                raise self.lost(batch)
        await self._ledger.store_answers(batch, answers_among(outcomes))
        for file in filter(None, (batch.input_file_id, *results)):
            try:
                await self._persist(self._files.delete, file, may_be_gone=True)
            except Refused:
                self._ledger.progress.say(
                    f"{self._name} refused to delete {file}, which holds customers' text. Delete it there."
                )
        await self._ledger.remove(batch)
        return outcomes

    def lost(self, batch: ProviderBatch) -> RunError:
        return RunError(
            f"{self._name} cannot find the batch {batch.batch_id} or its results, and may have billed it. "
            "The next run looks for them once more, and otherwise pays for those calls again."
        )

    async def _expiring(self, make: Call, option: str, find: Call) -> Any:
        """So that the files of a run that is never resumed go too, if the provider takes the option."""
        try:
            return await self._persist(partial(make, **{option: _KEPT}), find=find)
        except Refused as refusal:
            if not refusal.is_rejected:
                raise
        return await self._persist(make, find=find)

    def _read(self, content: bytes, batch: ProviderBatch, sent: Mapping[str, Sequence[str]]) -> Outcomes:
        outcomes: Outcomes = {}
        for line in filter(bytes.strip, content.split(b"\n")):
            try:
                record = json.loads(line)
                key, response = record["custom_id"], record.get("response") or {}
                has_expired = not response and (record.get("error") or {}).get("code") == "batch_expired"
                status = int(response.get("status_code") or 200)
                text = json.dumps(response.get("body") or record)
            except (ValueError, LookupError, TypeError, AttributeError):
                message = f"{self._name} returned a batch's results in a form that cannot be read. {_RESUME}"
                raise RunError(message) from None
            # A conversation may have been erased since.
            if key in batch.notes and not has_expired:
                notes, texts = batch.notes[key], sent.get(key, ())
                if status == 200 and (reply := read_completion(text, texts, notes)):
                    outcomes[key] = reply
                else:
                    fault = self._transport.fault(status, text, {}, texts)
                    fault.may_be_billed = False
                    outcomes[key] = fault.as_reply(notes) or fault
        return outcomes

    async def _find_file(self, batch: ProviderBatch, **options: Any) -> Any:
        listed = self._files.list(purpose="batch", **options)
        return await anext((file async for file in listed if file.filename == batch.file_name), None)

    async def _find_batch(self, batch: ProviderBatch, **options: Any) -> Any:
        listed = self._batches.list(**options)
        return await anext((made async for made in listed if made.input_file_id == batch.input_file_id), None)

    async def _persist(
        self, call: Call, *arguments: Any, find: Call | None = None, may_be_gone: bool = False
    ) -> Any:
        """Before it tries again, it asks `find` whether the last try worked after all."""
        headers = self._transport.headers
        retrying = AsyncRetrying(
            retry=retry_if_exception(may_pass),
            stop=stop_after_delay(PATIENCE),
            wait=wait_exponential(FIRST_POLL, LONGEST_POLL),
            reraise=True,
        )
        try:
            async for attempt in retrying:
                with attempt:
                    async with self._transport.exchange(_TRANSFER):
                        is_retry = attempt.retry_state.attempt_number > 1
                        found = await find(extra_headers=headers) if find and is_retry else None
                        return found or await call(*arguments, extra_headers=headers)
        except Fault as fault:
            api = f"The Batch API of {self._name}"
            if fault.may_pass:
                raise RunError(f"{api} {fault.cause}. {_RESUME}", fault.said) from None
            if not (may_be_gone and fault.status == 404):
                cause = "does not exist; remove batch = true" if fault.status in (404, 405) else fault.cause
                raise Refused(f"{api} {cause}.", fault) from None
        return None


def answers_among(outcomes: Outcomes) -> dict[str, Reply]:
    return {key: outcome for key, outcome in outcomes.items() if isinstance(outcome, Reply)}
