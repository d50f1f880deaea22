"""Whether an agent's turn is like those in the logs. After one that is not, a fitted model only guesses."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from walkaway.text.terms import terms_of

_REAL_UNFAMILIAR = 0.01
_SHORT = 6  # terms; with fewer, one new word would be a large share


class Familiarity:
    def __init__(self, real_turns: Sequence[str]) -> None:
        turns = [terms_of(turn) for turn in real_turns if turn]
        self._counts = Counter(term for terms in turns for term in terms)
        # Each real turn is held against the others. Scripted agents leave nothing new, hence the floor.
        shares = [self._new_share(terms, own=1) for terms in turns] or [1.0]
        self._most_new = max(0.3, float(np.quantile(shares, 1 - _REAL_UNFAMILIAR)))

    def is_unfamiliar(self, turn: str) -> bool:
        return self._new_share(terms_of(turn), own=0) > self._most_new

    def _new_share(self, terms: Sequence[str], own: int) -> float:
        return sum(self._counts[term] <= own for term in terms) / (len(terms) + _SHORT)
