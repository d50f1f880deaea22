"""A step that calls models about many items, in batches."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from walkaway.engine.context import RunContext
from walkaway.llm.dispatcher import Batch

Item = TypeVar("Item")
Output = TypeVar("Output")
ModelJob = Callable[[Batch], Awaitable[Output]]


@dataclass(frozen=True)
class BatchStep(Generic[Item, Output]):
    name: str  # of its tasks
    title: str  # of its progress bar
    jobs: Callable[[RunContext, Sequence[Item]], Sequence[ModelJob[Output]]]  # one for each item
    save: Callable[[RunContext, list[Output]], None] | None = None
    simulator: str = ""  # the one that it puts probes to

    def run(self, context: RunContext, items: Sequence[Item]) -> tuple[list[Output], int]:
        """Returns the outputs that it does not save, and how many calls the cache could not answer."""

        async def counted(job: ModelJob[Output], batch: Batch) -> Output:
            output = await job(batch)
            context.progress.advance(self.title)
            return output

        with context.dispatcher.preparing():
            jobs = [partial(counted, job) for job in self.jobs(context, items)]
        outputs, calls = context.dispatcher.run_batch(jobs)
        if self.save is None:
            return outputs, calls
        self.save(context, outputs)
        return [], calls


def in_batches(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
