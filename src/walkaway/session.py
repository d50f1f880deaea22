"""What the steps of a run share. Prefect stores task arguments, so tasks take ids and find the rest here."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cached_property

from walkaway.cast import Cast, build_cast
from walkaway.checks.suites import SuiteResult
from walkaway.job import Job
from walkaway.models.dispatch import Dispatcher, open_dispatcher
from walkaway.progress import Progress
from walkaway.store.database import Store, open_store
from walkaway.store.runs import mark_crashed_runs
from walkaway.store.workspace import STORE_FILE, hold_workspace

_session: ContextVar["Session"] = ContextVar("walkaway_session")


class Session:
    def __init__(self, job: Job, store: Store, dispatcher: Dispatcher, progress: Progress) -> None:
        self.job = job
        self.settings = job.settings
        self.store = store
        self.dispatcher = dispatcher
        self.progress = progress
        self.notes: list[str] = []  # from loading the input
        self.checks: list[SuiteResult] = []

    @cached_property
    def cast(self) -> Cast:
        return build_cast(self.settings)


def current_session() -> Session:
    return _session.get()


@contextmanager
def open_session(job: Job, command: str, progress: Progress) -> Iterator[Session]:
    with ExitStack() as stack:
        stack.enter_context(hold_workspace(job.workspace, command, progress.say))
        store = stack.enter_context(open_store(job.workspace / STORE_FILE))
        mark_crashed_runs(store, job.workspace)
        session = Session(job, store, stack.enter_context(open_dispatcher(store)), progress)
        stack.callback(_session.reset, _session.set(session))
        yield session
