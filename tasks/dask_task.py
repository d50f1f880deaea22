"""The task that runs on a Dask worker."""

import asyncio

from distributed import Event

from walkaway.llm.remote import Outcomes, RequestBatch
from walkaway.tasks.step import guarded_task


def _send_once(requests: RequestBatch, claim: str) -> Outcomes | None:
    # Dask runs a dead worker's task again, which would spend behind the budget's back. A mark on the
    # scheduler makes that second run do nothing, and the calls are then sent anew and counted.
    claimed = Event(claim)
    if claimed.is_set():
        return None
    claimed.set()
    return asyncio.run(requests.send())


send_requests = guarded_task("send calls", _send_once)
