"""Profile fields that predict the outcome suspiciously well. They were probably written after the purchase."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy

_CHANCE = 1e-3
_SUSPICIOUS_GAP = 0.5  # between the shares of buyers and of non-buyers that a value marks
# A value that a fair part of one outcome has, and the other all but never.
_FAIR_PART, _ALL_BUT_NEVER = 0.2, 0.01
_MOST_VALUES = 30


def leaking_fields(profiles: Sequence[Mapping[str, Any]], is_buyer: Sequence[bool]) -> list[str]:
    bought = np.array(is_buyer, dtype=bool)
    if bought.all() or not bought.any():
        return []
    frame = pd.DataFrame(list(profiles), index=range(len(bought)))
    return [name for name in frame if _gives_away(frame[name], bought)]


def _gives_away(values: pd.Series, bought: np.ndarray) -> bool:
    splits = list(_splits(values))
    for marked in splits:
        low, high = sorted((marked[bought].mean(), marked[~bought].mean()))
        if high - low >= _SUSPICIOUS_GAP or (high >= _FAIR_PART and low <= _ALL_BUT_NEVER):
            table = [[(side & outcome).sum() for outcome in (bought, ~bought)] for side in (marked, ~marked)]
            if scipy.stats.fisher_exact(table).pvalue * len(splits) < _CHANCE:
                return True
    return False


def _splits(values: pd.Series) -> Iterator[np.ndarray]:
    """Having a value at all, having one value or any other, and being above a threshold."""
    yield values.notna().to_numpy()
    numbers = pd.to_numeric(values.map(lambda value: value if isinstance(value, int | float) else None))
    deciles = numbers.dropna().astype(float).quantile(np.linspace(0, 0.9, 10), interpolation="lower")
    for threshold in deciles.dropna().unique():
        yield (numbers > threshold).to_numpy(dtype=bool)
    texts = values.map(str)
    for text in texts.value_counts().index[:_MOST_VALUES]:
        yield (texts == text).to_numpy()
        yield (texts != text).to_numpy()
