"""Sentence embeddings for the statistics, from the embedded perceiver's encoders."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from walkaway.core.errors import WalkawayError
from walkaway.ingestion.language import UNDETERMINED
from walkaway.perceivers.encoder import DEFAULT_ENCODER, MULTILINGUAL_ENCODER, Encoder
from walkaway.stats.terms import Embed

_MOSTLY = 0.9  # a stray foreign chat is not worth the larger download


class Embeddings:
    """It keeps each text's vector in memory only, so that none outlives an erasure."""

    def __init__(self, weights: str | None = None) -> None:
        self._weights = weights
        self._loaded: dict[str, Embed | None] = {}
        self.failure: str | None = None  # why an encoder could not be had

    def encoder_for(self, languages: Mapping[str, int]) -> str:
        """`languages` counts conversations."""
        english = languages.get("en", 0) + languages.get(UNDETERMINED, 0)
        is_english = english >= _MOSTLY * sum(languages.values())
        return self._weights or (DEFAULT_ENCODER if is_english else MULTILINGUAL_ENCODER)

    def load(self, weights: str) -> Embed | None:
        if weights not in self._loaded:
            self._loaded[weights] = embed = _Remembering(Encoder(weights))
            try:
                embed([""])
            except WalkawayError as error:
                self._loaded[weights], self.failure = None, str(error)
        return self._loaded[weights]


class _Remembering:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._vectors: dict[str, NDArray[np.float32]] = {}

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        new = [text for text in dict.fromkeys(texts) if text not in self._vectors]
        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
            for text, vector in zip(new, pool.map(self._encoder.embed, new), strict=True):
                self._vectors[text] = vector.astype(np.float32)
        return np.array([self._vectors[text] for text in texts])
