"""Have the perceiver label both sides of each probe."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from walkaway.dialogue import Label, Turn, shortened
from walkaway.models.dispatch import Batch
from walkaway.perceivers.perceiver import TOO_LONG, Perceiver
from walkaway.probes.probe import Probe, read_probes
from walkaway.session import Session
from walkaway.store.database import Store

MAIN = "main"

Row = dict[str, Any]


class Reader:
    """The perceiver, asking about one conversation within one batch."""

    def __init__(self, perceiver: Perceiver, batch: Batch, conversation_id: str, retry_lost: bool) -> None:
        self._perceiver = perceiver
        self._asker = partial(batch.asker, perceiver.model, [conversation_id])
        self._retry_lost = retry_lost

    async def label_alike(
        self, prefix: tuple[Turn, ...], texts: Sequence[str], later: Sequence[Turn] = ()
    ) -> tuple[list[Label], int]:
        """Label each text after the same prefix. If one does not fit, the prefix is shortened for all."""
        shown = prefix
        while True:
            labels = await asyncio.gather(*(self._label(shown, text, later) for text in texts))
            if len(shown) <= 1 or all(label.lost_reason != TOO_LONG for label in labels):
                return labels, len(prefix) - len(shown)
            shown = shortened(shown)

    async def tactic(self, prefix: tuple[Turn, ...]) -> str | None:
        return await self._perceiver.tactic(prefix, self._asker())

    async def _label(self, prefix: tuple[Turn, ...], text: str, later: Sequence[Turn]) -> Label:
        label = await self._perceiver.label(prefix, text, self._asker(), later)
        if label.stage is None and self._retry_lost:
            label = await self._perceiver.label(prefix, text, self._asker(is_fresh=True), later)
        return label


def perceive_probes(
    session: Session, store: Store, run_id: str, probe_ids: Sequence[str], on_done: Callable[[], None]
) -> int:
    """Store the labels of each probe. Returns how many calls the cache could not answer."""
    probes = read_probes(store, probe_ids)
    simulated = _simulated_texts(store, run_id, probe_ids)

    async def perceive(probe_id: str, probe: Probe, batch: Batch) -> tuple[list[Row], Row]:
        reader = Reader(session.cast.perceiver, batch, probe.conversation_id, session.job.retry_lost)
        prefix = probe.situation.prefix
        # Nothing is compared where the real customer never answered, so no turn there needs a label.
        texts = {None: probe.real_text, **simulated[probe_id]} if probe.real_text is not None else {}
        (labels, dropped), ((previous,), _), tactic = await asyncio.gather(
            reader.label_alike(prefix, list(texts.values())),
            reader.label_alike(prefix[:-2], [prefix[-2].text]),
            reader.tactic(prefix),
        )
        on_done()
        ids = {"run_id": run_id, "probe_id": probe_id}
        rows = [
            {**ids, "reading": MAIN, "simulator": side, "dropped_turns": dropped, **asdict(label)}
            for side, label in zip(texts, labels, strict=True)
        ]
        return rows, {**ids, "tactic": tactic, "previous_stage": previous.stage}

    results, asked = session.dispatcher.run_batch([partial(perceive, *item) for item in probes.items()])
    store.insert("labels", [row for rows, _ in results for row in rows])
    store.insert("probe_contexts", [context for _, context in results])
    return asked


def _simulated_texts(store: Store, run_id: str, probe_ids: Sequence[str]) -> dict[str, dict[str | None, str]]:
    query = (
        "select probe_id, simulator, text from simulated_turns "
        "where run_id = ? and status = 'answered' and probe_id in (select unnest(?::varchar[])) order by all"
    )
    texts: dict[str, dict[str | None, str]] = defaultdict(dict)
    for probe_id, simulator, text in store.execute(query, run_id, list(probe_ids)).fetchall():
        texts[probe_id][simulator] = text
    return texts
