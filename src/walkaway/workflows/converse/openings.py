"""The real conversations that lend their openings, and that the episodes are held against."""

from walkaway.core.errors import InputError
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.simulators.fitting.stored_fits import note_use
from walkaway.workflows.context import RunContext
from walkaway.workflows.probes.whole_conversations import draw_conversations


def choose_openings(context: RunContext) -> list[LabelledConversation]:
    """With no stages yet. Recording them with the run lets the cross-fit and erasure find their customers."""
    openings = draw_conversations(context, context.settings.converse.openings)
    if len(openings) < 2:
        raise InputError(
            "The logs hold fewer than two settled conversations in a language that the perceiver reads. "
            "`walkaway ingest` says why."
        )
    note_use(context.store, openings)
    copied = ("conversation_id", "customer_key", "is_buyer", "language")
    shared = {"run_id": context.run_id, "is_short": False, "weight": 1.0, "slices": "{}"}
    rows = [{**shared, **{name: getattr(opening, name) for name in copied}} for opening in openings]
    context.store.insert("run_conversations", rows)
    return openings
