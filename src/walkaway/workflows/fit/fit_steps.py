"""The fitting step of a run: find or label the conversations to learn from, and fit on them."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd

from walkaway.llm.dispatcher import Batch
from walkaway.simulators.fitted import FittedSimulator
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.simulators.fitting.stored_fits import (
    FitSummary,
    cross_fit,
    frozen_fit,
    keep_fit,
    note_use,
    read_fit_conversations,
    recipe_of,
)
from walkaway.store.database import Store
from walkaway.store.expectation_suites import SuiteResult, run_suite
from walkaway.workflows.context import RunContext
from walkaway.workflows.fit.training_set import draw_conversations, label_conversation
from walkaway.workflows.probes.labeller import Reader


def choose_conversations(context: RunContext, store: Store, fit_id: str | None = None) -> list[str]:
    """Put them in the session, and return the ids of those that still need labels.

    A swap names its baseline's fit. A night takes the frozen one, so that a change in its figures is
    a change in the customers and not in the simulator.
    """
    perceiver = context.cast.perceiver
    # With no fit stored, a dry run need not download the perceiver to learn the recipe.
    if fit_id is None and context.job.is_nightly and store.value("select count(*) from fits"):
        fit_id = frozen_fit(store, recipe_of(context.settings, perceiver))
    if fit_id:
        conversations = read_fit_conversations(store, fit_id)
    else:
        conversations = draw_conversations(
            store, context.job, perceiver.languages, context.settings.fit.conversations
        )
    note_use(store, conversations)
    context.conversations = {conversation.conversation_id: conversation for conversation in conversations}
    return [] if fit_id else list(context.conversations)


def label_conversations(
    context: RunContext,
    conversations: dict[str, LabelledConversation],
    conversation_ids: Sequence[str],
    on_done: Callable[[], None],
) -> int:
    """In place. Returns how many calls the cache could not answer."""

    async def label(conversation: LabelledConversation, batch: Batch) -> None:
        reader = Reader(context.cast.perceiver, batch, conversation.conversation_id, context.job.retry_lost)
        conversations[conversation.conversation_id] = await label_conversation(conversation, reader)
        on_done()

    return context.dispatcher.run_batch([partial(label, conversations[id]) for id in conversation_ids])[1]


def fit_simulators(context: RunContext, store: Store, run_id: str) -> FitSummary:
    conversations = list(context.conversations.values())
    summary = FitSummary.of(conversations, recipe_of(context.settings, context.cast.perceiver))
    keep_fit(store, summary, conversations, is_frozen=context.job.is_nightly)
    context.fits = cross_fit(store, run_id, conversations)
    for conversation_id in _owners(store, run_id):
        fit = context.fits.without_customer_of(conversation_id)
        for simulator in context.cast.simulators.values():
            if isinstance(simulator, FittedSimulator) and fit.precedents.all:
                simulator.prepare(fit)
    return summary


def check_fits(context: RunContext, store: Store, run_id: str) -> SuiteResult:
    """From what each fit holds, and not from the folds that were meant to keep it clean."""
    held: dict[int, Counter[str]] = {}
    rows = []
    for conversation_id, owner in _owners(store, run_id).items():
        fit = context.fits.without_customer_of(conversation_id)
        if id(fit) not in held:
            conversations = {step.conversation.conversation_id: step.conversation.owner for step in fit.steps}
            held[id(fit)] = Counter([*conversations, *conversations.values()])
        own = max(held[id(fit)][conversation_id], held[id(fit)][owner])
        rows.append({"id": conversation_id, "own_conversations": own})
    return run_suite("fit", pd.DataFrame(rows))


def _owners(store: Store, run_id: str) -> dict[str, str]:
    query = "select conversation_id, coalesce(customer_key, conversation_id) from run_conversations where run_id = ?"
    return dict(store.execute(query, run_id).fetchall())
