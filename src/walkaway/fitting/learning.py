"""The fitting step of a run: find or label the conversations to learn from, and fit on them."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd

from walkaway.checks.suites import SuiteResult, run_suite
from walkaway.fitting.gathering import draw_lessons, label_lesson
from walkaway.fitting.lessons import Lesson
from walkaway.fitting.stored import (
    FitSummary,
    cross_fit,
    frozen_fit,
    keep_fit,
    note_use,
    read_lessons,
    recipe_of,
)
from walkaway.models.dispatch import Batch
from walkaway.probes.perceiving import Reader
from walkaway.session import Session
from walkaway.simulators.fitted import FittedSimulator
from walkaway.store.database import Store


def find_lessons(session: Session, store: Store, fit_id: str | None = None) -> list[str]:
    """Put them in the session, and return the ids of those that still need labels.

    A swap names its baseline's fit. A night takes the frozen one, so that a change in its figures is
    a change in the customers and not in the simulator.
    """
    perceiver = session.cast.perceiver
    # With no fit stored, a dry run need not download the perceiver to learn the recipe.
    if fit_id is None and session.job.is_nightly and store.value("select count(*) from fits"):
        fit_id = frozen_fit(store, recipe_of(session.settings, perceiver))
    if fit_id:
        lessons = read_lessons(store, fit_id)
    else:
        lessons = draw_lessons(store, session.job, perceiver.languages, session.settings.fit.conversations)
    note_use(store, lessons)
    session.lessons = {lesson.conversation_id: lesson for lesson in lessons}
    return [] if fit_id else list(session.lessons)


def label_lessons(
    session: Session, lessons: dict[str, Lesson], conversation_ids: Sequence[str], on_done: Callable[[], None]
) -> int:
    """In place. Returns how many calls the cache could not answer."""

    async def label(lesson: Lesson, batch: Batch) -> None:
        reader = Reader(session.cast.perceiver, batch, lesson.conversation_id, session.job.retry_lost)
        lessons[lesson.conversation_id] = await label_lesson(lesson, reader)
        on_done()

    return session.dispatcher.run_batch([partial(label, lessons[id]) for id in conversation_ids])[1]


def fit_simulators(session: Session, store: Store, run_id: str) -> FitSummary:
    lessons = list(session.lessons.values())
    summary = FitSummary.of(lessons, recipe_of(session.settings, session.cast.perceiver))
    keep_fit(store, summary, lessons, is_frozen=session.job.is_nightly)
    session.fits = cross_fit(store, run_id, lessons)
    for conversation_id in _owners(store, run_id):
        fit = session.fits.without_customer_of(conversation_id)
        for simulator in session.cast.simulators.values():
            if isinstance(simulator, FittedSimulator) and fit.precedents.all:
                simulator.prepare(fit)
    return summary


def check_fits(session: Session, store: Store, run_id: str) -> SuiteResult:
    """From what each fit holds, and not from the folds that were meant to keep it clean."""
    held: dict[int, Counter[str]] = {}
    rows = []
    for conversation_id, owner in _owners(store, run_id).items():
        fit = session.fits.without_customer_of(conversation_id)
        if id(fit) not in held:
            lessons = {step.lesson.conversation_id: step.lesson.owner for step in fit.steps}
            held[id(fit)] = Counter([*lessons, *lessons.values()])
        own = max(held[id(fit)][conversation_id], held[id(fit)][owner])
        rows.append({"id": conversation_id, "own_conversations": own})
    return run_suite("fit", pd.DataFrame(rows))


def _owners(store: Store, run_id: str) -> dict[str, str]:
    query = "select conversation_id, coalesce(customer_key, conversation_id) from run_conversations where run_id = ?"
    return dict(store.execute(query, run_id).fetchall())
