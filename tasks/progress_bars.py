"""A run's progress, as bars in the Prefect UI."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import dataclass
from uuid import UUID

import httpx
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import ArtifactCreate, ArtifactUpdate
from prefect.context import FlowRunContext

from walkaway.core.progress import Progress
from walkaway.report.markdown import escape

_SECONDS_BETWEEN_UPDATES = 2


@dataclass
class _Bar:
    flow_run_id: UUID
    step: str
    total: int
    done: int = 0
    shown: int | None = None
    artifact_id: UUID | None = None


class _Bars(Progress):
    """Only counts. A thread of its own talks to the server, so that no model call waits for it."""

    def __init__(self, client: SyncPrefectClient, caller: Progress) -> None:
        self._client = client
        self._caller = caller
        self._bars: dict[str, _Bar] = {}
        self._lock = threading.Lock()

    def say(self, line: str) -> None:
        self._caller.say(line)

    def begin(self, step: str, total: int) -> None:
        self._caller.begin(step, total)
        if total and (context := FlowRunContext.get()) and context.flow_run:
            if earlier := self._bars.pop(step, None):
                self._bars[f"{step} {len(self._bars)}"] = earlier  # it may still have its end to show
            self._bars[step] = _Bar(context.flow_run.id, step, total)

    def advance(self, step: str) -> None:
        self._caller.advance(step)
        if bar := self._bars.get(step):
            with self._lock:
                bar.done += 1

    def show(self) -> None:
        for bar in list(self._bars.values()):
            if bar.done != bar.shown:
                with suppress(httpx.HTTPError):  # the next update tries again
                    self._show(bar, bar.done)

    def _show(self, bar: _Bar, done: int) -> None:
        percent = round(min(100 * done / bar.total, 100), 1)
        text = f"{escape(bar.step)}: {done:,} of {bar.total:,}"
        if bar.artifact_id:
            self._client.update_artifact(bar.artifact_id, ArtifactUpdate(data=percent, description=text))
        else:
            new = ArtifactCreate(type="progress", data=percent, description=text, flow_run_id=bar.flow_run_id)
            bar.artifact_id = self._client.create_artifact(new).id
        bar.shown = done


@contextmanager
def progress_bars(client: SyncPrefectClient, caller: Progress) -> Iterator[Progress]:
    bars, has_ended = _Bars(client, caller), threading.Event()

    def keep_showing() -> None:
        while not has_ended.wait(_SECONDS_BETWEEN_UPDATES):
            bars.show()
        bars.show()

    # Without the run's context, Prefect would not know the server and start one of its own.
    thread = threading.Thread(target=copy_context().run, args=(keep_showing,), daemon=True)
    thread.start()
    try:
        yield bars
    finally:
        has_ended.set()
        thread.join()
