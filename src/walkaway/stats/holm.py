"""Holm's correction, over those of a family's tests that could be made."""

from collections.abc import Mapping
from typing import TypeVar

from statsmodels.stats.multitest import multipletests

ALPHA = 0.05

Key = TypeVar("Key")


def holm(p_values: Mapping[Key, float | None]) -> dict[Key, float]:
    tested = {key: p_value for key, p_value in p_values.items() if p_value is not None}
    if not tested:
        return {}
    corrected = multipletests(list(tested.values()), method="holm")[1]
    return dict(zip(tested, map(float, corrected), strict=True))
