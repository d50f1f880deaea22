"""The real conversations that lend their openings, and that the trials are held against."""

from walkaway.errors import InputError
from walkaway.fitting.gathering import draw_lessons
from walkaway.fitting.lessons import Lesson
from walkaway.fitting.stored import note_use
from walkaway.session import Session
from walkaway.store.database import Store


def choose_openings(session: Session, store: Store, run_id: str) -> list[Lesson]:
    """With no stages yet. Recording them with the run lets the cross-fit and erasure find their customers."""
    lessons = draw_lessons(
        store, session.job, session.cast.perceiver.languages, session.settings.converse.openings
    )
    if len(lessons) < 2:
        raise InputError(
            "The logs hold fewer than two settled conversations in a language that the perceiver reads. "
            "`walkaway ingest` says why."
        )
    note_use(store, lessons)
    copied = ("conversation_id", "customer_key", "is_buyer", "language")
    shared = {"run_id": run_id, "is_short": False, "weight": 1.0, "slices": "{}"}
    store.insert(
        "run_conversations",
        [{**shared, **{name: getattr(found, name) for name in copied}} for found in lessons],
    )
    return lessons
