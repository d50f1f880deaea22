"""A conversation's words and their embeddings as features, in any script."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

# A unit vector for each text.
Embed = Callable[[Sequence[str]], NDArray[np.float32]]
_DIRECTIONS = 64

# Scripts written without spaces give one token a character, and so character pairs as well.
_TOKEN = re.compile(
    r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]|[\w\u0900-\u0dff]+|[?？!！$€£¥%]"
)


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())


def terms_of(text: str, with_pairs: bool = True) -> list[str]:
    """Each once, in order."""
    tokens = tokens_of(text)
    return list(dict.fromkeys([*tokens, *map(" ".join, pairwise(tokens))] if with_pairs else tokens))


def prefix_terms(turns: Sequence[str]) -> Iterator[tuple[str, float]]:
    """Named weights for the texts of a prefix. Speakers alternate, and it ends on the agent."""
    parts = {"agent": turns[-1:], "customer": turns[-2:-1], "earlier": turns[-4::-2]}
    for part, texts in parts.items():
        terms = terms_of(" ".join(texts), with_pairs=part != "earlier")
        for term in terms:
            yield f"{part}:{term}", 1.5 / len(terms) ** 0.5


def main_directions(vectors: NDArray[np.float32]) -> NDArray[np.float64]:
    """The principal components, as columns. A regression on them learns as much, several times as fast."""
    centred = vectors - vectors.mean(axis=0, dtype=np.float64)
    return np.asarray(np.linalg.eigh(centred.T @ centred)[1][:, -_DIRECTIONS:])
