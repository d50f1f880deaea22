"""Put probes to a simulator."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial

from walkaway.core.digest import seed_from
from walkaway.core.turns import SimulatedTurn
from walkaway.llm.dispatcher import Batch
from walkaway.store.database import Store
from walkaway.workflows.context import RunContext
from walkaway.workflows.probes.player import Player
from walkaway.workflows.probes.probe import Probe, read_probes


def simulate_probes(
    context: RunContext,
    store: Store,
    run_id: str,
    name: str,
    probe_ids: Sequence[str],
    on_done: Callable[[], None],
) -> int:
    """Store the simulator's turn for each probe. Returns how many calls the cache could not answer."""
    probes = read_probes(store, probe_ids)
    player = Player(context, store, run_id, name)

    async def answer(probe: Probe, batch: Batch) -> SimulatedTurn:
        asked = (probe.conversation_id, probe.situation, probe_seed(context, probe))
        turn = await player.reply(*asked, partial(batch.asker, conversation_ids=[probe.conversation_id]))
        if turn.status == "lost" and context.job.retry_lost:
            fresh = partial(batch.asker, conversation_ids=[probe.conversation_id], is_fresh=True)
            turn = await player.reply(*asked, fresh)
        on_done()
        return turn

    turns, asked = context.dispatcher.run_batch([partial(answer, probe) for probe in probes.values()])
    rows, quotes, draws = [], [], []
    for probe_id, turn in zip(probes, turns, strict=True):
        key = {"run_id": run_id, "simulator": name, "probe_id": probe_id}
        row = {**key, **asdict(turn)}
        quotes += [{**key, "conversation_id": quoted} for quoted in row.pop("quotes")]
        if draw := row.pop("draw"):
            draws.append({**key, **draw})
        rows.append(row)
    with store.transaction():
        store.insert("simulated_turns", rows)
        store.insert("turn_quotes", quotes)
        store.insert("stage_draws", draws)
    return asked


def probe_seed(context: RunContext, probe: Probe) -> int:
    """Not from the probe's id, which hashes the real turn."""
    return seed_from(context.settings.sample.seed, probe.conversation_id, probe.customer_turn)
