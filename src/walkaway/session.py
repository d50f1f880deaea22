"""What the steps of a run share. Prefect stores task arguments, so tasks take ids and find the rest here."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cached_property

from walkaway.cast import Cast, build_cast
from walkaway.checks.suites import SuiteResult
from walkaway.fitting.fit import CrossFit
from walkaway.fitting.lessons import Lesson
from walkaway.job import Job
from walkaway.models.dispatch import Dispatcher, open_dispatcher
from walkaway.progress import Progress
from walkaway.scores.attempts import ResultFile
from walkaway.store.database import Store
from walkaway.store.disk import explaining_full_disk
from walkaway.store.recovery import recover
from walkaway.store.scrubbing import open_scrubbed_store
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
        self.lessons: dict[str, Lesson] = {}  # what fitted simulators learn from, by conversation
        self.fits = CrossFit([], {})
        self.result_files: list[ResultFile] = []  # for `scores`
        self.closing = ExitStack()  # for what a step opens and later steps use

    @cached_property
    def cast(self) -> Cast:
        return build_cast(self.settings)


def current_session() -> Session:
    return _session.get()


@contextmanager
def open_session(job: Job, command: str, progress: Progress) -> Iterator[Session]:
    with explaining_full_disk(), ExitStack() as stack:
        stack.enter_context(hold_workspace(job.workspace, command, progress.say))
        store = stack.enter_context(open_scrubbed_store(job.workspace / STORE_FILE))
        recover(store, job.workspace)
        dispatcher = stack.enter_context(open_dispatcher(store, job.settings.budget))
        session = Session(job, store, dispatcher, progress)
        stack.enter_context(session.closing)
        stack.callback(_session.reset, _session.set(session))
        try:
            yield session
        except KeyboardInterrupt:
            if dispatcher.usages:
                progress.say(
                    "Interrupted. The answers so far are kept: run the same command again to resume."
                )
            raise
