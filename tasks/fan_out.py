"""Run a step as one task for each batch. Each call is cached in the store, so Prefect holds no text."""

import threading
from collections.abc import Sequence
from typing import Any

from prefect import State, Task
from prefect.futures import wait
from prefect.states import Completed
from prefect.task_runners import ThreadPoolTaskRunner

from walkaway.core.errors import RunError
from walkaway.engine.batch_step import BatchStep, Item, Output
from walkaway.engine.context import RunContext
from walkaway.llm.budget import BudgetReached
from walkaway.tasks.step import current_context, step

# Several batches are open at once, so that one slow call does not hold back the next batch.
_OPEN_BATCHES = 4


def batch_runner() -> Any:
    return ThreadPoolTaskRunner(max_workers=_OPEN_BATCHES)


def fan_out(batch_step: BatchStep[Item, Output], batches: Sequence[Sequence[Item]]) -> list[Output]:
    """Returns the outputs that the step does not save, in the order of the items."""
    return fan_out_each([batch_step], batches)


def fan_out_each(steps: Sequence[BatchStep[Item, Output]], batches: Sequence[Sequence[Item]]) -> list[Output]:
    """For steps that need nothing of each other. A provider's batch can take a day, so they then share one."""
    if current_context().dispatcher.has_batched_model:
        items = [item for batch in batches for item in batch]
        return _run_tasks(steps, [items] if items else [])
    return [output for batch_step in steps for output in _run_tasks([batch_step], batches)]


def _run_tasks(steps: Sequence[BatchStep[Item, Output]], batches: Sequence[Sequence[Item]]) -> list[Output]:
    outputs: list[list[list[Output]]] = [[[] for _ in batches] for _ in steps]
    is_stopped = threading.Event()

    def task_of(batch_step: BatchStep[Item, Output], own: list[list[Output]]) -> Task[[int], State[Any]]:
        # Items and outputs pass beside Prefect, which would walk through all their text.
        @step(batch_step.name, run_name=f"{batch_step.title}, batch {{number}}")
        def run_batch(context: RunContext, number: int) -> State[Any]:
            try:
                own[number - 1], calls = batch_step.run(context, batches[number - 1])
            except RunError:
                if not is_stopped.is_set():
                    raise
                return Completed(name="Stopped", message="The run was stopped. The answers so far are kept.")
            if calls:
                return Completed(message=f"{calls} calls")
            return Completed(name="Cached", message="No call was needed")

        return run_batch

    context = current_context()
    if context.settings.dask and not context.dispatcher.cluster:
        from walkaway.tasks.cluster import DaskCluster  # it needs an extra

        context.dispatcher.send_through(DaskCluster(context.settings.dask, context.progress))
    for batch_step in steps:
        context.progress.begin(batch_step.title, sum(map(len, batches)))
    try:
        tasks = map(task_of, steps, outputs)
        futures = [task.submit(number) for task in tasks for number in range(1, len(batches) + 1)]
        for future in futures:
            future.result()
    except BudgetReached:
        wait(futures)  # a growing audit goes on to its report, which no batch may change any more
        raise
    except BaseException:
        # Prefect waits for its threads, which would otherwise go on calling after Ctrl-C.
        is_stopped.set()
        context.dispatcher.stop(RunError("The run was stopped."))
        raise
    return [output for own in outputs for batch in own for output in batch]
