"""The Dask cluster that sends a run's calls. Only imported if the settings name one."""

import asyncio
import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from contextvars import copy_context
from typing import Any
from uuid import uuid4

from distributed import Event, KilledWorker, LocalCluster
from prefect_dask.client import PrefectDaskClient

from walkaway.core.errors import RunError, WalkawayError
from walkaway.core.progress import Progress
from walkaway.core.settings.spending import DaskSettings
from walkaway.llm.remote import Outcomes, RequestBatch
from walkaway.tasks.dask_task import send_requests

_MOST_OPEN_BATCHES = 256
_THREADS_PER_WORKER = 4  # a batch mostly waits
_SECONDS_TO_CONNECT = 30
_SECONDS_BETWEEN_LOOKS = 5
_SECONDS_WITHOUT_WORKERS = 600


class DaskCluster:
    """Make it inside the flow that its tasks belong to. A run that the cache answers never connects."""

    def __init__(self, settings: DaskSettings, progress: Progress) -> None:
        self.batch_size = settings.batch_size
        self._settings = settings
        self._progress = progress
        self._flow_context = copy_context()
        self._threads = ThreadPoolExecutor(_MOST_OPEN_BATCHES, "walkaway-dask")
        self._opened = ExitStack()
        self._opening = threading.Lock()
        self._client: Any = None
        self._refusal: RunError | None = None

    async def deliver(self, requests: RequestBatch) -> Outcomes | None:
        return await asyncio.wrap_future(
            self._threads.submit(self._flow_context.copy().run, self._deliver, requests)
        )

    def close(self) -> None:
        with self._opening, suppress(Exception):  # a cluster that is already gone needs no closing
            self._refusal = RunError("The run was stopped.")
            self._opened.close()
        self._threads.shutdown(cancel_futures=True)

    def _deliver(self, requests: RequestBatch) -> Outcomes | None:
        client, claim = self._connected(), f"walkaway-{uuid4().hex}"
        try:
            parameters = {"requests": requests, "claim": claim}
            future = client.submit(send_requests, parameters=parameters, return_type="state")
            outcomes: Outcomes | None = self._wait_for(future).result()
            future.release()
            if outcomes:
                Event(claim, client).clear()
            return outcomes
        except KilledWorker:
            return None
        except WalkawayError:
            raise
        except Exception as error:
            raise RunError(
                f"The Dask cluster could not run a batch of calls ({type(error).__name__}). Its workers need "
                "the same walkaway as this machine, and a way to the Prefect server. Answers so far are kept.",
                str(error),
            ) from None

    def _wait_for(self, future: Any) -> Any:
        staffed_at = time.monotonic()
        while time.monotonic() < staffed_at + _SECONDS_WITHOUT_WORKERS:
            try:
                return future.result(timeout=_SECONDS_BETWEEN_LOOKS)
            except TimeoutError:
                if future.status == "error":
                    raise
                if self._client.nthreads():
                    staffed_at = time.monotonic()
        raise RunError(f"The Dask cluster has had no worker for {_SECONDS_WITHOUT_WORKERS // 60} minutes.")

    def _connected(self) -> Any:
        with self._opening:
            if self._client is None and self._refusal is None:
                try:
                    self._client = self._connect()
                except Exception as error:
                    where = f"reach the Dask scheduler at {self._settings.address}"
                    what = where if self._settings.address else "start a local Dask cluster"
                    self._refusal = RunError(f"Cannot {what}.", str(error))
            if self._refusal:
                raise self._refusal
            return self._client

    def _connect(self) -> Any:
        cluster: Any = self._settings.address
        if cluster is None:
            self._progress.say(f"Starting {self._settings.workers} Dask workers.")
            cluster = LocalCluster(
                n_workers=self._settings.workers,
                threads_per_worker=_THREADS_PER_WORKER,
                host="127.0.0.1",
                security=True,  # else any user of this machine could run code beside the keys
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                memory_limit=None,
                silence_logs=logging.CRITICAL,
            )
            self._opened.enter_context(cluster)
        client = PrefectDaskClient(cluster, set_as_default=False, timeout=_SECONDS_TO_CONNECT)
        self._opened.callback(client.close)
        return client
