"""Run one task per batch of probes."""

from typing import Any

from prefect import Task
from prefect.task_runners import ThreadPoolTaskRunner

from walkaway.core.errors import RunError
from walkaway.workflows.context import current_context

# Several batches are open at once, so that one slow call does not hold back the next batch.
_OPEN_BATCHES = 4


def batch_runner() -> Any:
    return ThreadPoolTaskRunner(max_workers=_OPEN_BATCHES)


def fan_out(task: Task[..., Any], title: str, run_id: str, batches: list[list[str]], *more: Any) -> None:
    context = current_context()
    if context.settings.dask and not context.dispatcher.cluster:
        from walkaway.tasks.cluster import DaskCluster  # it needs an extra

        cluster = DaskCluster(context.settings.dask, context.progress)
        context.closing.callback(cluster.close)
        context.dispatcher.send_through(cluster)
    context.progress.begin(title, sum(map(len, batches)))
    try:
        futures = [
            task.submit(run_id, batch, title, number, *more) for number, batch in enumerate(batches, 1)
        ]
        for future in futures:
            future.result()
    except BaseException:
        # Prefect waits for its threads, which would otherwise go on calling after Ctrl-C.
        context.dispatcher.stop(RunError("The run was stopped."))
        raise
