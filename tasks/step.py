"""What every task has in common."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import ParamSpec, TypeVar

import duckdb
from prefect import Task, task
from prefect.cache_policies import NO_CACHE
from prefect.logging import get_run_logger

from walkaway.core.errors import RunError, WalkawayError
from walkaway.store.database import Store
from walkaway.store.disk import full_disk
from walkaway.workflows.context import RunContext, current_context

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def step(
    name: str, run_name: str | None = None
) -> Callable[[Callable[Arguments, Result]], Task[Arguments, Result]]:
    """A task whose result Prefect does not store, and whose errors are safe for it to store."""

    def decorate(function: Callable[Arguments, Result]) -> Task[Arguments, Result]:
        @wraps(function)
        def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            try:
                return function(*args, **kwargs)
            except WalkawayError as error:
                failure = full_disk(error) or error.with_traceback(None)
            except (OSError, duckdb.IOException) as error:
                failure = full_disk(error) or RunError(
                    f"The step '{name}' could not read or write a file.", str(error)
                )
            except Exception as error:
                # A library's message may quote the cell or the reply that it choked on.
                failure = full_disk(error) or RunError(
                    f"The step '{name}' failed with {type(error).__name__}.", traceback.format_exc()
                )
            failure.__cause__ = failure.__context__ = None
            raise failure

        return task(name=name, task_run_name=run_name or name, cache_policy=NO_CACHE, persist_result=False)(
            guarded
        )

    return decorate


@contextmanager
def working() -> Iterator[tuple[RunContext, Store]]:
    """The run's session, and a cursor of this task's own."""
    context = current_context()
    with context.store.cursor() as store:
        yield context, store


def announce(line: str) -> None:
    """Tell both the terminal and the Prefect UI."""
    get_run_logger().info(line)
    current_context().progress.say(line)
