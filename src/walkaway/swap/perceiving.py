"""Have the perceiver label the candidate's turns, and nothing else."""

from collections.abc import Callable, Sequence

from walkaway.dialogue import Label
from walkaway.models.dispatch import Batch
from walkaway.perceivers.perceiver import TOO_LONG
from walkaway.probes.perceiving import (
    Reader,
    Row,
    dropped_turns,
    label_rows,
    quotes_in,
    store_labels,
    texts_to_label,
)
from walkaway.probes.probe import Probe, read_probes
from walkaway.probes.readings import MAIN
from walkaway.session import Session
from walkaway.store.database import Store


def perceive_candidate(
    session: Session,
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
                session.cast.perceiver, batch, probe.conversation_id, session.job.retry_lost, quotes[probe_id]
            )
            (label,), further = await reader.label_alike(probe.situation.prefix[dropped[probe_id] :], [text])
            # The real label is pinned, so a turn that needs a shorter prefix has nothing like it to stand beside.
            kept = Label(lost_reason=TOO_LONG) if further else label
            rows = label_rows(run_id, MAIN, probe_id, {candidate: kept}, dropped[probe_id])
        on_done()
        return rows

    return store_labels(session, store, probes, perceive)
