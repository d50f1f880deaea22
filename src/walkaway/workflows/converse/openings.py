"""The real conversations that lend their openings, and that the trials are held against."""

from walkaway.core.errors import InputError
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.simulators.fitting.stored_fits import note_use
from walkaway.store.database import Store
from walkaway.workflows.context import RunContext
from walkaway.workflows.fit.training_set import draw_conversations


def choose_openings(context: RunContext, store: Store, run_id: str) -> list[LabelledConversation]:
    """With no stages yet. Recording them with the run lets the cross-fit and erasure find their customers."""
    conversations = draw_conversations(
        store, context.job, context.cast.perceiver.languages, context.settings.converse.openings
    )
    if len(conversations) < 2:
        raise InputError(
            "The logs hold fewer than two settled conversations in a language that the perceiver reads. "
            "`walkaway ingest` says why."
        )
    note_use(store, conversations)
    copied = ("conversation_id", "customer_key", "is_buyer", "language")
    shared = {"run_id": run_id, "is_short": False, "weight": 1.0, "slices": "{}"}
    store.insert(
        "run_conversations",
        [{**shared, **{name: getattr(found, name) for name in copied}} for found in conversations],
    )
    return conversations
