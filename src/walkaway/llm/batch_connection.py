"""An endpoint in use through its Batch API. Calls that are asked at about the same time go in one round."""

import asyncio
import json
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from walkaway.core.errors import RunError
from walkaway.llm.batch_api import PATH, TOO_LARGE, BatchApi, Refused, answers_among
from walkaway.llm.batch_ledger import BatchLedger, ProviderBatch
from walkaway.llm.cache import call_key
from walkaway.llm.calls import CallFailed, Reply, Request
from walkaway.llm.connection import Connection
from walkaway.llm.faults import Fault
from walkaway.llm.health import TRIVIAL
from walkaway.llm.meter import Meter
from walkaway.llm.rounds import Round, Rounds, settle
from walkaway.llm.transport import Transport, texts_of

# OpenAI's limits for one batch.
MOST_REQUESTS = 50_000
MOST_BYTES = 200_000_000
_ENDINGS = {"failed": "failed", "cancelled": "was cancelled", "completed": "ended with answers missing"}
_FEWEST_RETRIES = 5  # a call that expires is not at fault, so a low `retries` must not lose it


@dataclass(frozen=True)
class _Call:
    key: str
    body: dict[str, Any]
    notes: list[str]

    @property
    def line(self) -> bytes:
        return f"{json.dumps({'custom_id': self.key, 'method': 'POST', 'url': PATH, 'body': self.body})}\n".encode()


class BatchConnection(Connection):
    def __init__(self, meter: Meter, transport: Transport, ledger: BatchLedger) -> None:
        super().__init__(meter)
        self._transport, self._ledger = transport, ledger
        self._api = BatchApi(transport, ledger, meter.name)
        # One batch at a time, since providers limit the tokens that may wait in their queue.
        self._rounds = Rounds(ledger.until_quiet, self._run, MOST_REQUESTS, one_at_a_time=True)
        self._has_answered = False
        self._trial: asyncio.Task[Reply] | None = None

    async def complete(self, request: Request) -> Reply:
        try:
            return await self._ask(request)
        except Fault as fault:
            message = fault.describe(self._name)
            if fault.kind == "fatal":
                raise RunError(message, fault.said) from None
            if not self._has_answered:
                await self._check()
            raise CallFailed(message, [f"For some calls in a batch, the endpoint {fault.cause}."]) from None

    async def _check(self) -> None:
        """As for live calls, a trivial request tells a wrong setting from a few calls that cannot be served."""
        self._trial = self._trial or asyncio.create_task(self._ask(TRIVIAL))
        try:
            await self._trial
        except Fault as fault:
            raise RunError(fault.describe(self._name, ", and never answered"), fault.said) from None

    async def _ask(self, request: Request) -> Reply:
        key = call_key(self._ledger.identity, request)
        return await self._negotiate(request, lambda body, notes: self._rounds.join(_Call(key, body, notes)))

    def _sends_again(self, fault: Fault, failures: int) -> bool:
        return fault.may_pass and failures <= max(self._settings.retries, _FEWEST_RETRIES)

    async def collect_earlier(self, cancels: bool) -> dict[str, Reply]:
        replies: dict[str, Reply] = {}
        for batch in await self._ledger.open_batches():
            with suppress(Refused):
                await self._api.find_again(batch)
            if batch.batch_id and cancels:
                await self._api.cancel(batch)
            state = await self._api.wait(batch) if batch.batch_id else None
            replies |= answers_among(await self._api.collect(batch, state, {}))
        return replies

    async def close(self) -> None:
        """A batch at the provider runs on, for the next run to collect."""
        await self._rounds.close()
        await self._transport.close()

    async def _run(self, waiting: Round[Reply, _Call]) -> None:
        """In halves if it is too large, by OpenAI's limit or by this provider's word."""
        if await self._fitted_one_batch(waiting):
            return
        pairs = list(waiting.items())
        for half in (pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]):
            if wanted := {reply: call for reply, call in half if not reply.done()}:
                await self._run(wanted)

    async def _fitted_one_batch(self, waiting: Round[Reply, _Call]) -> bool:
        calls = {call.key: call for call in waiting.values()}
        lines = b"".join(call.line for call in calls.values())
        if len(calls) > 1 and len(lines) > MOST_BYTES:
            return False
        notes = {key: call.notes for key, call in calls.items()}
        batch = ProviderBatch(f"walkaway-{secrets.token_hex(8)}.jsonl", notes)
        try:
            await self._api.start(batch, lines)
        except Refused as refusal:
            if len(calls) > 1 and refusal.is_too_large:
                return False
            raise
        if not (state := await self._api.wait(batch)):
            raise self._api.lost(batch)
        outcomes = await self._api.collect(batch, state, {key: texts_of(calls[key].body) for key in calls})
        errors = (state.errors.data or []) if state.status == "failed" and state.errors else []
        said = self._transport.scrubbed("; ".join(f"{error.code}: {error.message}" for error in errors))
        if len(calls) > 1 and TOO_LARGE.search(said):
            return False
        if re.search(r"\bstore\b", said):  # each call is then worded without it
            outcomes = {
                key: Fault("rejected", "rejected the batch", said, may_be_billed=False) for key in calls
            }
        # Only a call that expired is known not to have been billed.
        elif state.status != "expired" and (state.status != "completed" or len(outcomes) < len(calls)):
            ending = _ENDINGS[state.status]
            raise RunError(
                f"The batch {batch.batch_id} {ending} at {self._name}. Its answers so far are kept: "
                "run the same command again to ask for the rest.",
                said,
            )
        answers = len(answers_among(outcomes))
        self._has_answered |= bool(answers)
        if answers < len(calls):
            self._ledger.progress.say(
                f"In batch {batch.batch_id}, {len(calls) - len(outcomes):,} calls expired and "
                f"{len(outcomes) - answers:,} failed. Those worth another try go in the next batch."
            )
        expired = Fault("passing", "did not answer before the batch expired", may_be_billed=False)
        for reply, call in waiting.items():
            settle(reply, outcomes.get(call.key, expired))
        return True
