"""The perceiver as the steps ask it: within one batch, and with a shorter prefix if one does not fit."""

import asyncio
from collections.abc import Sequence

from walkaway.core.turns import Label, Turn, shortened
from walkaway.llm.calls import Ask
from walkaway.llm.dispatcher import Batch
from walkaway.perceivers.perceiver import TOO_LONG, Perceiver
from walkaway.perceivers.taught_perceiver import cross_fitted


class Labeller:
    def __init__(
        self,
        perceiver: Perceiver,
        batch: Batch,
        conversation_ids: Sequence[str],
        retry_lost: bool = False,
        customer_key: str | None = None,
    ) -> None:
        """Its calls are linked to `conversation_ids`, so that erasing any of them erases the calls.

        The first is the conversation that it reads, and `customer_key` says whose that is.
        """
        self._perceiver = perceiver
        self._batch = batch
        self._conversation_ids = conversation_ids
        self._customer_key = customer_key
        self._retry_lost = retry_lost

    async def label(self, prefix: tuple[Turn, ...], text: str) -> Label:
        (label,), _ = await self.label_alike(prefix, [text])
        return label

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

    def _asker(self, is_fresh: bool = False) -> Ask:
        model, about = self._perceiver.model, self._conversation_ids
        return cross_fitted(self._batch.asker(model, about, is_fresh), model, about[0], self._customer_key)

    async def _label(self, prefix: tuple[Turn, ...], text: str, later: Sequence[Turn] = ()) -> Label:
        label = await self._perceiver.label(prefix, text, self._asker(), later)
        if label.stage is None and self._retry_lost:
            label = await self._perceiver.label(prefix, text, self._asker(is_fresh=True), later)
        return label
