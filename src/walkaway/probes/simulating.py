"""Put probes to a simulator."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial

from walkaway.dialogue import SimulatedTurn
from walkaway.digest import seed_from
from walkaway.logs.masking import mask
from walkaway.models.dispatch import Batch
from walkaway.probes.probe import Probe, read_probes
from walkaway.session import Session
from walkaway.store.database import Store


def simulate_probes(
    session: Session,
    store: Store,
    run_id: str,
    name: str,
    probe_ids: Sequence[str],
    on_done: Callable[[], None],
) -> int:
    """Store the simulator's turn for each probe. Returns how many calls the cache could not answer."""
    simulator = session.cast.simulators[name]
    probes = read_probes(store, probe_ids)

    async def answer(probe: Probe, batch: Batch) -> SimulatedTurn:
        # Not from the probe's id, which hashes the real turn.
        seed = seed_from(session.settings.sample.seed, probe.conversation_id, probe.customer_turn)
        asker = partial(batch.asker, simulator.model, [probe.conversation_id])
        turn = await simulator.reply(probe.situation, seed, asker())
        if turn.status == "lost" and session.job.retry_lost:
            turn = await simulator.reply(probe.situation, seed, asker(is_fresh=True))
        on_done()
        return turn

    turns, asked = session.dispatcher.run_batch([partial(answer, probe) for probe in probes.values()])
    rows = [
        {"run_id": run_id, "simulator": name, "probe_id": probe_id, **asdict(turn)}
        for probe_id, turn in zip(probes, turns, strict=True)
    ]
    if session.settings.privacy.mask:
        # An unmasked address would also tell the perceiver which side is simulated.
        rows = [{**row, "text": row["text"] and mask(row["text"])} for row in rows]
    store.insert("simulated_turns", rows)
    return asked
