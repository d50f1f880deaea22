"""The real conversations that lend their openings, and that the simulated ones are held against."""

from walkaway.core.errors import InputError
from walkaway.engine.context import RunContext
from walkaway.engine.probes.whole_conversations import draw_conversations, label_whole
from walkaway.engine.provenance import prepare_models
from walkaway.engine.runner import Runner
from walkaway.simulators.fitting.cross_fit import CrossFit
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.simulators.fitting.stored_fits import cross_fit, note_use


def labelled_openings(run: Runner, size: int) -> list[LabelledConversation]:
    chosen = run.step("choose real conversations", choose_openings, size)
    run.say(f"Chose {len(chosen):,} real conversations.")
    run.step("prepare models", prepare_models)
    return label_whole(run, "label the real conversations", chosen)


def choose_openings(context: RunContext, size: int) -> list[LabelledConversation]:
    """With no stages yet. Recording them with the run lets the cross-fit and erasure find their customers."""
    openings = draw_conversations(context, size, is_everyone=True)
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


def fit_on_openings(context: RunContext, openings: list[LabelledConversation]) -> CrossFit:
    """For the chance of payment, in a run that has no fitted simulator."""
    return cross_fit(context.store, context.run_id, CrossFit(openings, {}))
