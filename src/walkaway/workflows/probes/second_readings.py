"""Have turns that are already labelled read again, to check the perceiver."""

from collections.abc import Callable, Sequence

from walkaway.ingestion.conversations import read_named_conversations
from walkaway.llm.dispatcher import Batch
from walkaway.store.database import Store
from walkaway.workflows.context import RunContext
from walkaway.workflows.probes.labeller import (
    Reader,
    Row,
    dropped_turns,
    label_rows,
    quotes_in,
    store_labels,
    texts_to_label,
)
from walkaway.workflows.probes.probe import Probe, read_probes
from walkaway.workflows.probes.readings import LOOK_AHEAD, SECOND


def perceive_again(
    context: RunContext, store: Store, run_id: str, probe_ids: Sequence[str], on_done: Callable[[], None]
) -> int:
    """Store the second perceiver's labels. Returns how many calls the cache could not answer."""
    perceiver = context.cast.perceivers["second_perceiver"]
    probes = read_probes(store, probe_ids)
    texts, quotes = texts_to_label(store, run_id, probes), quotes_in(store, run_id, probe_ids)

    async def perceive(probe_id: str, probe: Probe, batch: Batch) -> list[Row]:
        reader = Reader(perceiver, batch, probe.conversation_id, context.job.retry_lost, quotes[probe_id])
        sides = texts[probe_id]
        labels, dropped = await reader.label_alike(probe.situation.prefix, list(sides.values()))
        on_done()
        return label_rows(run_id, SECOND, probe_id, dict(zip(sides, labels, strict=True)), dropped)

    return store_labels(context, store, probes, perceive)


def look_ahead(
    context: RunContext, store: Store, run_id: str, probe_ids: Sequence[str], on_done: Callable[[], None]
) -> int:
    """Store real turns' labels as read with the later kept turns, which live only in this function."""
    probes = read_probes(store, probe_ids)
    conversations = read_named_conversations(
        store, context.settings, [probe.conversation_id for probe in probes.values()]
    )
    dropped = dropped_turns(store, run_id)

    async def perceive(probe_id: str, probe: Probe, batch: Batch) -> list[Row]:
        prefix = probe.situation.prefix
        later = conversations[probe.conversation_id].turns[len(prefix) + 1 :]
        rows = []
        # With nothing later the request would be the same one, and its shift of zero would dilute the test.
        if later and probe.real_text is not None:
            reader = Reader(context.cast.perceiver, batch, probe.conversation_id, context.job.retry_lost)
            label = await reader.label_with_hindsight(prefix[dropped[probe_id] :], probe.real_text, later)
            rows = label_rows(run_id, LOOK_AHEAD, probe_id, {None: label}, dropped[probe_id])
        on_done()
        return rows

    return store_labels(context, store, probes, perceive)
