"""Draw the conversations to fit on, and have the perceiver label every customer turn in them."""

import asyncio
from dataclasses import replace
from typing import Literal

from walkaway.core.digest import seed_from
from walkaway.core.job import Job
from walkaway.ingestion.conversations import read_conversations
from walkaway.ingestion.counts import set_clock
from walkaway.simulators.fitting.cross_fit import FOLDS
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.store.database import Store
from walkaway.workflows.probes.labeller import Reader


def draw_conversations(
    store: Store, job: Job, languages: frozenset[str] | None, size: int | Literal["all"]
) -> list[LabelledConversation]:
    """With no stages yet. Conversations in a language that the perceiver cannot read are left out."""
    settings = job.settings
    seed = settings.sample.seed
    set_clock(store, job)
    # Without spot probes the logs are of fixed length, and an unanswered last turn is no exit.
    draw = {"size": 2**62 if size == "all" else size, "seed": seed, "has_exits": settings.probes.spot > 0}
    exits = {row["conversation_id"] for row in store.records("fitting/draw", **draw)}
    first_conversations: dict[str, str] = {}
    conversations = []
    for found in read_conversations(store, settings):
        if languages is None or found.language in {*languages, "und"}:
            # Not by the customer's key, which differs between workspaces.
            owner = found.customer_key or found.conversation_id
            first = first_conversations.setdefault(owner, found.conversation_id)
            conversations.append(
                LabelledConversation(
                    conversation_id=found.conversation_id,
                    customer_key=found.customer_key,
                    fold=seed_from("fold", seed, first) % FOLDS,
                    is_buyer=found.is_buyer,
                    language=found.language,
                    profile={name: found.profile.get(name) for name in settings.profile.fields},
                    turns=found.turns,
                    stages=(),
                    is_exit=found.conversation_id in exits,
                )
            )
    return conversations


async def label_conversation(conversation: LabelledConversation, reader: Reader) -> LabelledConversation:
    """The requests are those of a probe's real turn, so the two share the cache."""
    turns = conversation.turns
    labels = await asyncio.gather(
        *(reader.label_alike(turns[:place], [turns[place].text]) for place in conversation.customer_places())
    )
    return replace(conversation, stages=tuple(label.stage for (label,), _ in labels))
