"""Sentence embeddings for the statistics, from the embedded perceiver's encoders."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from walkaway.core.errors import WalkawayError
from walkaway.store.database import Store
from walkaway.text.encoder import DEFAULT_ENCODER, MULTILINGUAL_ENCODER, Encoder
from walkaway.text.language import UNDETERMINED
from walkaway.text.terms import Embed

_MOSTLY = 0.9  # a stray foreign chat is not worth the larger download
_MOST_WITHOUT_STORE = 50_000  # vectors; a server would otherwise keep every sentence that it ever heard


class Embeddings:
    """With a store, it starts from the vectors that the last audit saved there."""

    def __init__(self, weights: str | None = None) -> None:
        self._weights = weights
        self._loaded: dict[str, _Remembering | None] = {}
        self._store: Store | None = None
        self.failure: str | None = None  # why an encoder could not be had

    def use_store(self, store: Store) -> None:
        self._store = store

    def save(self, store: Store) -> None:
        """In place of the earlier vectors, so that the table is never larger than one audit needs."""
        loaded = [embed for embed in self._loaded.values() if embed]
        if any(embed.has_new_vectors for embed in loaded):
            with store.transaction():
                store.execute("delete from embeddings")
                store.insert("embeddings", [row for embed in loaded for row in embed.rows()])

    def encoder_for(self, languages: Mapping[str, int]) -> str:
        """`languages` counts conversations."""
        english = languages.get("en", 0) + languages.get(UNDETERMINED, 0)
        is_english = english >= _MOSTLY * sum(languages.values())
        return self._weights or (DEFAULT_ENCODER if is_english else MULTILINGUAL_ENCODER)

    def load(self, weights: str) -> Embed | None:
        if weights not in self._loaded:
            self._loaded[weights] = embed = _Remembering(Encoder(weights), self._store)
            try:
                embed([""])
            except WalkawayError as error:
                self._loaded[weights], self.failure = None, str(error)
        return self._loaded[weights]


class _Remembering:
    def __init__(self, encoder: Encoder, store: Store | None) -> None:
        self._encoder, self._store = encoder, store
        self._vectors: dict[str, NDArray[np.float32]] = {}
        self.has_new_vectors = False

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if self._store is None and len(self._vectors) > _MOST_WITHOUT_STORE:
            self._vectors = {}
        vectors, new = self._vectors, []
        for text in dict.fromkeys(texts):
            if text in vectors:
                continue
            if stored := self._stored.get(_hash_of(text)):
                vectors[text] = np.frombuffer(stored, np.float32)
            else:
                new.append(text)
        for text, vector in zip(new, self._encoder.embed_all(new), strict=True):
            vectors[text], self.has_new_vectors = vector.astype(np.float32), True
        return np.array([vectors[text] for text in texts])

    def rows(self) -> Iterator[dict[str, object]]:
        for text, vector in self._vectors.items():
            yield {"encoder": self._encoder.digest, "text_hash": _hash_of(text), "vector": vector.tobytes()}

    @cached_property
    def _stored(self) -> dict[bytes, bytes]:
        if self._store is None:
            return {}
        with self._store.cursor() as store:
            query = "select text_hash, vector from embeddings where encoder = ?"
            return dict(store.execute(query, self._encoder.digest).fetchall())


def _hash_of(text: str) -> bytes:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()
