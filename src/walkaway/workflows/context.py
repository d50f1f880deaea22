"""What the steps of a run share. Prefect stores task arguments, so tasks take ids and find the rest here."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cached_property

from walkaway.core.job import Job
from walkaway.core.progress import Progress
from walkaway.llm.dispatcher import Dispatcher, open_dispatcher
from walkaway.simulators.fitting.cross_fit import CrossFit
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.store.database import Store
from walkaway.store.disk import explaining_full_disk
from walkaway.store.expectation_suites import SuiteResult
from walkaway.store.recovery import recover
from walkaway.store.scrub import open_scrubbed_store
from walkaway.store.workspace import STORE_FILE, hold_workspace
from walkaway.workflows.participants import Participants, build_participants
from walkaway.workflows.scores.attempts import ResultFile

_session: ContextVar["RunContext"] = ContextVar("walkaway_session")


class RunContext:
    def __init__(self, job: Job, store: Store, dispatcher: Dispatcher, progress: Progress) -> None:
        self.job = job
        self.settings = job.settings
        self.store = store
        self.dispatcher = dispatcher
        self.progress = progress
        self.notes: list[str] = []  # from loading the input
        self.checks: list[SuiteResult] = []
        self.conversations: dict[
            str, LabelledConversation
        ] = {}  # what fitted simulators learn from, by conversation
        self.fits = CrossFit([], {})
        self.result_files: list[ResultFile] = []  # for `scores`
        self.closing = ExitStack()  # for what a step opens and later steps use

    @cached_property
    def cast(self) -> Participants:
        return build_participants(self.settings)


def current_context() -> RunContext:
    return _session.get()


@contextmanager
def open_context(job: Job, command: str, progress: Progress) -> Iterator[RunContext]:
    with explaining_full_disk(), ExitStack() as stack:
        stack.enter_context(hold_workspace(job.workspace, command, progress.say))
        store = stack.enter_context(open_scrubbed_store(job.workspace / STORE_FILE))
        recover(store, job.workspace)
        dispatcher = stack.enter_context(open_dispatcher(store, job.settings.budget))
        context = RunContext(job, store, dispatcher, progress)
        stack.enter_context(context.closing)
        stack.callback(_session.reset, _session.set(context))
        try:
            yield context
        except KeyboardInterrupt:
            if dispatcher.usages:
                progress.say(
                    "Interrupted. The answers so far are kept: run the same command again to resume."
                )
            raise
