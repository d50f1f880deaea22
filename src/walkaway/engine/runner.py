"""The way to take a plan's steps. This one makes plain calls; Prefect's makes tasks, and a dry run's counts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Concatenate, ParamSpec, TypeVar

from walkaway.engine.batch_step import BatchStep, Item, Output
from walkaway.engine.context import RunContext
from walkaway.engine.erasure import DropExamples
from walkaway.store.database import Store

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass
class Runner:
    context: RunContext
    drop_examples: DropExamples  # from a stored report, after an erasure

    def step(
        self,
        name: str,
        function: Callable[Concatenate[RunContext, Arguments], Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """The function gets the run's context with a database cursor of its own."""
        with self.context.store.cursor() as store:
            return function(replace(self.context, store=store), *args, **kwargs)

    def check(
        self,
        what: str,
        function: Callable[Concatenate[Store, Arguments], Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        return self.step(f"check {what}", lambda context: function(context.store, *args, **kwargs))

    def subflow(
        self,
        name: str,
        plan: Callable[Concatenate["Runner", Arguments], Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        return plan(self, *args, **kwargs)

    def fan_out(self, step: BatchStep[Item, Output], batches: Sequence[Sequence[Item]]) -> list[Output]:
        """Returns the outputs that the step does not save, in the order of the items."""
        return self.fan_out_each([step], batches)

    def fan_out_each(
        self, steps: Sequence[BatchStep[Item, Output]], batches: Sequence[Sequence[Item]]
    ) -> list[Output]:
        """For steps that need nothing of each other."""
        outputs: list[Output] = []
        for step in steps:
            self.context.progress.begin(step.title, sum(map(len, batches)))
            for batch in batches:
                outputs += self.step(step.name, step.run, batch)[0]
        return outputs

    def say(self, line: str) -> None:
        self.context.progress.say(line)

    def warn(self, line: str) -> None:
        """For a log of the run. The terminal gets it with the result's notes."""
