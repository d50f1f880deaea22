"""An endpoint in use through its Batch API. Calls that are asked at about the same time go in one round."""

import asyncio
import json
import secrets
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from walkaway.core.errors import RunError
from walkaway.core.settings.models import ModelSettings
from walkaway.llm.batch_api import PATH, BatchApi, Refused
from walkaway.llm.batch_ledger import BatchLedger, ProviderBatch
from walkaway.llm.cache import call_key
from walkaway.llm.calls import CallFailed, Reply, Request
from walkaway.llm.dialect import Adaptation, remedy, word
from walkaway.llm.faults import Fault
from walkaway.llm.health import TRIVIAL
from walkaway.llm.meter import Meter
from walkaway.llm.transport import Transport, texts_of

# OpenAI's limits for one batch.
MOST_REQUESTS = 50_000
MOST_BYTES = 200_000_000
_TOO_LARGE = ("token_limit_exceeded", "request_limit_exceeded", "maximum_requests_exceeded", "too_many_tasks")
_FEWEST_RETRIES = 5  # a call that expires is not at fault, so a low `retries` must not lose it


@dataclass(frozen=True)
class _Call:
    key: str
    body: dict[str, Any]
    notes: list[str]
    reply: asyncio.Future[Reply]

    @property
    def line(self) -> bytes:
        return f"{json.dumps({'custom_id': self.key, 'method': 'POST', 'url': PATH, 'body': self.body})}\n".encode()


class BatchConnection:
    def __init__(
        self, settings: ModelSettings, transport: Transport, meter: Meter, ledger: BatchLedger, name: str
    ) -> None:
        self._settings, self._transport, self._meter, self._ledger, self._name = (
            settings,
            transport,
            meter,
            ledger,
            name,
        )
        self._api = BatchApi(transport, ledger, name)
        self._adaptations: frozenset[Adaptation] = frozenset()
        self._waiting: list[_Call] = []
        self._worker: asyncio.Task[None] | None = None
        self._has_answered = False
        self._trial: asyncio.Task[Reply] | None = None

    async def complete(self, request: Request) -> Reply:
        try:
            return await self._negotiate(request)
        except Fault as fault:
            message = f"The endpoint for {self._name} {fault.cause}."
            if fault.kind == "fatal":
                raise RunError(message, fault.said) from None
            if not self._has_answered:
                await self._check()
            raise CallFailed(message, [f"For some calls in a batch, the endpoint {fault.cause}."]) from None

    async def _check(self) -> None:
        """As for live calls, a trivial request tells a wrong setting from a few calls that cannot be served."""
        self._trial = self._trial or asyncio.create_task(self._negotiate(TRIVIAL))
        try:
            await self._trial
        except Fault as fault:
            message = f"The endpoint for {self._name} {fault.cause}, and never answered."
            raise RunError(message, fault.said) from None

    async def _negotiate(self, request: Request) -> Reply:
        key, adaptations, tries = call_key(self._ledger.identity, request), self._adaptations, 0
        while True:
            body, notes = word(request, str(self._settings.model), adaptations, self._settings.body_fields)
            is_capped = "max_tokens" in body or "max_completion_tokens" in body
            try:
                reply = await self._meter.send(request, is_capped, partial(self._ask, key, body, notes))
            except Fault as fault:
                tries += fault.may_pass
                if fault.kind == "rejected" and (adaptation := remedy(body, fault)):
                    adaptations |= {adaptation}
                elif not fault.may_pass or tries > max(self._settings.retries, _FEWEST_RETRIES):
                    raise
            else:
                if reply.model or reply.content:
                    self._adaptations |= adaptations
                return reply

    async def collect_earlier(self, cancels: bool) -> dict[str, Reply]:
        replies: dict[str, Reply] = {}
        for batch in await self._ledger.open_batches():
            with suppress(Refused):
                await self._api.find_again(batch)
            if batch.batch_id and cancels:
                await self._api.cancel(batch)
            outcomes = await self._api.collect(
                batch, await self._api.wait(batch) if batch.batch_id else None, {}
            )
            replies |= {key: outcome for key, outcome in outcomes.items() if isinstance(outcome, Reply)}
        return replies

    async def close(self) -> None:
        """A batch at the provider runs on, for the next run to collect."""
        if self._worker:
            self._worker.cancel()
            await asyncio.gather(self._worker, return_exceptions=True)
        await self._transport.close()

    async def _ask(self, key: str, body: dict[str, Any], notes: list[str]) -> Reply:
        call = _Call(key, body, notes, asyncio.get_running_loop().create_future())
        self._waiting.append(call)
        if not self._worker or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await call.reply

    async def _work(self) -> None:
        """One batch at a time, since providers limit the tokens that may wait in their queue."""
        while self._waiting:
            await self._ledger.until_quiet()
            calls, self._waiting = self._waiting, []
            try:
                for part in _within_limits(calls):
                    await self._run(part)
            except Exception as error:
                for call in calls:
                    if not call.reply.done():
                        call.reply.set_exception(error)

    async def _run(self, calls: Sequence[_Call]) -> None:
        if not (calls := [call for call in calls if not call.reply.done()]):
            return None
        lines = {call.key: call.line for call in calls}
        batch = ProviderBatch(
            f"walkaway-{secrets.token_hex(8)}.jsonl", {call.key: call.notes for call in calls}
        )
        await self._api.start(batch, b"".join(lines.values()))
        state = await self._api.wait(batch)
        outcomes = await self._api.collect(batch, state, {call.key: texts_of(call.body) for call in calls})
        errors = (state.errors.data or []) if state and state.status == "failed" and state.errors else []
        if len(calls) > 1 and any(error.code in _TOO_LARGE for error in errors):
            await self._run(calls[: len(calls) // 2])
            return await self._run(calls[len(calls) // 2 :])
        if state and state.status in ("failed", "cancelled"):
            said = self._transport.scrubbed("; ".join(f"{error.code}: {error.message}" for error in errors))
            ending = "failed" if state.status == "failed" else "was cancelled"
            raise RunError(
                f"The batch {batch.batch_id} {ending} at {self._name}. Its answers so far are kept: "
                "run the same command again to ask for the rest.",
                said,
            )
        unanswered = Fault("passing", "did not answer before the batch expired")
        unanswered.may_be_billed = False
        answers = sum(isinstance(outcome, Reply) for outcome in outcomes.values())
        self._has_answered |= bool(answers)
        if answers < len(lines):
            self._ledger.progress.say(
                f"In batch {batch.batch_id}, {len(lines) - len(outcomes):,} calls expired and "
                f"{len(outcomes) - answers:,} failed. Those worth another try go in the next batch."
            )
        for call in calls:
            outcome = outcomes.get(call.key, unanswered)
            if not call.reply.done():
                call.reply.set_result(outcome) if isinstance(outcome, Reply) else call.reply.set_exception(
                    outcome
                )
        return None


def _within_limits(calls: Sequence[_Call]) -> Iterator[list[_Call]]:
    part: list[_Call] = []
    size = 0
    for call in calls:
        length = len(call.line)
        if part and (len(part) == MOST_REQUESTS or size + length > MOST_BYTES):
            yield part
            part, size = [], 0
        part.append(call)
        size += length
    yield part
