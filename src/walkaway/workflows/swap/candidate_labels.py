"""Have the perceiver label the candidate's turns, and nothing else."""

from collections.abc import Callable, Sequence

from walkaway.core.turns import Label
from walkaway.llm.dispatcher import Batch
from walkaway.perceivers.perceiver import TOO_LONG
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
from walkaway.workflows.probes.readings import MAIN


def perceive_candidate(
    context: RunContext,
    store: Store,
    run_id: str,
    candidate: str,
    probe_ids: Sequence[str],
    on_done: Callable[[], None],
) -> int:
    """Returns how many calls the cache could not answer."""
    probes = read_probes(store, probe_ids)
    texts, quotes = texts_to_label(store, run_id, probes), quotes_in(store, run_id, probe_ids)
    dropped = dropped_turns(store, run_id)

    async def perceive(probe_id: str, probe: Probe, batch: Batch) -> list[Row]:
        rows = []
        if text := texts[probe_id].get(candidate):
            reader = Reader(
                context.cast.perceiver, batch, probe.conversation_id, context.job.retry_lost, quotes[probe_id]
            )
            (label,), further = await reader.label_alike(probe.situation.prefix[dropped[probe_id] :], [text])
            # The real label is pinned, so a turn that needs a shorter prefix has nothing like it to stand beside.
            kept = Label(lost_reason=TOO_LONG) if further else label
            rows = label_rows(run_id, MAIN, probe_id, {candidate: kept}, dropped[probe_id])
        on_done()
        return rows

    return store_labels(context, store, probes, perceive)
