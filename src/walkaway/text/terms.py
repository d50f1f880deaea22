"""A conversation's words and their embeddings as features, in any script."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from walkaway.text.words import tokens_of

# A unit vector for each text.
Embed = Callable[[Sequence[str]], NDArray[np.float32]]
_DIRECTIONS = 64


def terms_of(text: str, with_pairs: bool = True) -> list[str]:
    """Each once, in order."""
    tokens = tokens_of(text)
    return list(dict.fromkeys([*tokens, *map(" ".join, pairwise(tokens))] if with_pairs else tokens))


def weighted_terms(
    text: str, label: str = "", length: float = 1.5, with_pairs: bool = True
) -> dict[str, float]:
    """As a vector of this length, so that a long text weighs no more than a short one."""
    terms = terms_of(text, with_pairs)
    return {label + term: length / len(terms) ** 0.5 for term in terms}


def prefix_terms(turns: Sequence[str]) -> Iterator[tuple[str, float]]:
    """Named weights for the texts of a prefix. Speakers alternate, and it ends on the agent."""
    parts = {"agent": turns[-1:], "customer": turns[-2:-1], "earlier": turns[-4::-2]}
    for part, texts in parts.items():
        yield from weighted_terms(" ".join(texts), f"{part}:", with_pairs=part != "earlier").items()


def main_directions(vectors: NDArray[np.float32]) -> NDArray[np.float64]:
    """The principal components, as columns. A regression on them learns as much, several times as fast."""
    centred = vectors - vectors.mean(axis=0, dtype=np.float64)
    return np.asarray(np.linalg.eigh(centred.T @ centred)[1][:, -_DIRECTIONS:])
