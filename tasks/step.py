"""What every task has in common: the run's context, and errors that are safe for Prefect to store."""

import inspect
import logging
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

import duckdb
from prefect import Task, task
from prefect.cache_policies import NO_CACHE
from prefect.logging import get_run_logger

from walkaway.core.errors import RunError, WalkawayError
from walkaway.engine.context import RunContext
from walkaway.store.disk import full_disk

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Prefect stores a flow's arguments, so the context cannot be one.
_context: ContextVar[RunContext] = ContextVar("walkaway_context")


def current_context() -> RunContext:
    return _context.get()


@contextmanager
def using(context: RunContext) -> Iterator[RunContext]:
    """The flows and tasks that start in this block get this context."""
    token = _context.set(context)
    try:
        yield context
    finally:
        _context.reset(token)


def step(
    name: str, run_name: str | None = None
) -> Callable[[Callable[Concatenate[RunContext, Arguments], Result]], Task[Arguments, Result]]:
    """A task that is handed the run's context, with a database cursor of its own, as its first argument."""

    def decorate(function: Callable[Concatenate[RunContext, Arguments], Result]) -> Task[Arguments, Result]:
        @wraps(function)
        def with_context(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            context = current_context()
            with context.store.cursor() as store:
                return function(replace(context, store=store), *args, **kwargs)

        signature = inspect.signature(function)
        rest = list(signature.parameters.values())[1:]
        with_context.__signature__ = signature.replace(parameters=rest)  # type: ignore[attr-defined]
        return guarded_task(name, with_context, run_name)

    return decorate


def guarded_task(
    name: str, function: Callable[Arguments, Result], run_name: str | None = None
) -> Task[Arguments, Result]:
    """A task whose result Prefect does not store, and whose errors quote no customer."""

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


def announce(line: str) -> None:
    """Tell both the terminal and the Prefect UI."""
    get_run_logger().info(line)
    current_context().progress.say(line)


def _without_traceback(record: logging.LogRecord) -> bool:
    """Our own errors say what to do, and the run's state repeats them. Their tracebacks would bury that."""
    error = record.exc_info[1] if record.exc_info else None
    if isinstance(error, WalkawayError):
        record.msg, record.args, record.exc_info = str(error), None, None
    return True


for _name in ("prefect.flow_runs", "prefect.task_runs", "prefect.engine"):
    logging.getLogger(_name).addFilter(_without_traceback)
