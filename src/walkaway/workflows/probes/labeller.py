"""Have the perceiver label both sides of each probe."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from walkaway.core.turns import Label, Turn, shortened
from walkaway.llm.dispatcher import Batch
from walkaway.perceivers.perceiver import TOO_LONG, Perceiver
from walkaway.store.database import Store
from walkaway.workflows.context import RunContext
from walkaway.workflows.probes.probe import Probe, read_probes
from walkaway.workflows.probes.readings import MAIN

Row = dict[str, Any]


class Reader:
    """The perceiver, asking about one conversation within one batch."""

    def __init__(
        self,
        perceiver: Perceiver,
        batch: Batch,
        conversation_id: str,
        retry_lost: bool,
        quotes: Sequence[str] = (),
    ) -> None:
        self._perceiver = perceiver
        self._asker = partial(batch.asker, perceiver.model, [conversation_id, *quotes])
        self._retry_lost = retry_lost

    async def label_alike(self, prefix: tuple[Turn, ...], texts: Sequence[str]) -> tuple[list[Label], int]:
        """Label each text after the same prefix. If one does not fit, the prefix is shortened for all."""
        shown = prefix
        while True:
            labels = await asyncio.gather(*(self._label(shown, text) for text in texts))
            if len(shown) <= 1 or all(label.lost_reason != TOO_LONG for label in labels):
                return labels, len(prefix) - len(shown)
            shown = shortened(shown)

    async def label_with_hindsight(self, prefix: tuple[Turn, ...], text: str, later: Sequence[Turn]) -> Label:
        """If they do not fit, the last of the later turns go: a shorter prefix would be a second change."""
        while True:
            label = await self._label(prefix, text, later)
            if label.lost_reason != TOO_LONG or len(later) <= 1:
                return label
            later = later[: len(later) // 2]

    async def tactic(self, prefix: tuple[Turn, ...]) -> str | None:
        return await self._perceiver.tactic(prefix, self._asker())

    async def _label(self, prefix: tuple[Turn, ...], text: str, later: Sequence[Turn] = ()) -> Label:
        label = await self._perceiver.label(prefix, text, self._asker(), later)
        if label.stage is None and self._retry_lost:
            label = await self._perceiver.label(prefix, text, self._asker(is_fresh=True), later)
        return label


def perceive_probes(
    context: RunContext, store: Store, run_id: str, probe_ids: Sequence[str], on_done: Callable[[], None]
) -> int:
    """Store the labels of each probe. Returns how many calls the cache could not answer."""
    probes = read_probes(store, probe_ids)
    texts, quotes = texts_to_label(store, run_id, probes), quotes_in(store, run_id, probe_ids)

    async def perceive(probe_id: str, probe: Probe, batch: Batch) -> tuple[list[Row], Row]:
        reader = Reader(
            context.cast.perceiver, batch, probe.conversation_id, context.job.retry_lost, quotes[probe_id]
        )
        prefix = probe.situation.prefix
        sides = texts[probe_id]
        (labels, dropped), ((previous,), _), tactic = await asyncio.gather(
            reader.label_alike(prefix, list(sides.values())),
            reader.label_alike(prefix[:-2], [prefix[-2].text]),
            reader.tactic(prefix),
        )
        on_done()
        rows = label_rows(run_id, MAIN, probe_id, dict(zip(sides, labels, strict=True)), dropped)
        return rows, {
            "run_id": run_id,
            "probe_id": probe_id,
            "tactic": tactic,
            "previous_stage": previous.stage,
        }

    results, asked = context.dispatcher.run_batch([partial(perceive, *item) for item in probes.items()])
    store.insert("labels", [row for rows, _ in results for row in rows])
    store.insert("probe_contexts", [context for _, context in results])
    return asked


def store_labels(
    context: RunContext,
    store: Store,
    probes: Mapping[str, Probe],
    perceive: Callable[[str, Probe, Batch], Awaitable[list[Row]]],
) -> int:
    """Returns how many calls the cache could not answer."""
    results, asked = context.dispatcher.run_batch([partial(perceive, *item) for item in probes.items()])
    store.insert("labels", [row for rows in results for row in rows])
    return asked


def dropped_turns(store: Store, run_id: str) -> dict[str, int]:
    """By probe, how much of the prefix its real turn was labelled without."""
    query = (
        "select probe_id, dropped_turns from labels where run_id = ? and reading = ? and simulator is null"
    )
    return dict(store.execute(query, run_id, MAIN).fetchall())


def label_rows(
    run_id: str, reading: str, probe_id: str, labels: Mapping[str | None, Label], dropped_turns: int
) -> list[Row]:
    shared = {"run_id": run_id, "reading": reading, "probe_id": probe_id, "dropped_turns": dropped_turns}
    return [{**shared, "simulator": side, **asdict(label)} for side, label in labels.items()]


def texts_to_label(
    store: Store, run_id: str, probes: Mapping[str, Probe]
) -> dict[str, dict[str | None, str]]:
    """Each probe's turns by simulator, with the real one under None."""
    query = (
        "select probe_id, simulator, text from simulated_turns "
        "where run_id = ? and status = 'answered' and probe_id in (select unnest(?::varchar[])) order by all"
    )
    texts: dict[str, dict[str | None, str]] = {
        probe_id: {} if probe.real_text is None else {None: probe.real_text}
        for probe_id, probe in probes.items()
    }
    for probe_id, simulator, text in store.execute(query, run_id, list(probes)).fetchall():
        # Nothing is compared where the real customer never answered, so no turn there needs a label.
        if texts[probe_id]:
            texts[probe_id][simulator] = text
    return texts


def quotes_in(store: Store, run_id: str, probe_ids: Sequence[str]) -> dict[str, list[str]]:
    """For each probe, the other conversations whose words its simulated turns may repeat."""
    query = (
        "select probe_id, list(distinct conversation_id) from turn_quotes "
        "where run_id = ? and probe_id in (select unnest(?::varchar[])) group by all"
    )
    return defaultdict(list, store.execute(query, run_id, list(probe_ids)).fetchall())
