"""Turn a field's raw values into a few groups that are fit to show."""

import json
import math
import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

MISSING = "missing"
OTHER = "other"
_MOST_NAMED = 6
FEWEST_TO_NAME = 3  # customers: a rarer value could point at one of them
_LONGEST_VALUE = 40
_AGE_EDGES = (25, 35, 45, 55, 65)
_PERSONAL = re.compile(
    r"^((first|last|full|given|family|sur|nick|user|customer)_?)?name$|(^|_)(e_?mail|phone|address)(_number|_address)?$"
    r"|^(氏名|名前|姓名|住所|地址|電話番号|电话)$"
)
_CODE = re.compile(r"(^|_)(id|uuid|key|no|code|zip|zipcode|postcode|version)$")
_AGE = re.compile(r"(^|_)age(_years)?$|年齢|年龄")


@dataclass(frozen=True)
class Unusable:
    reason: str


def as_text(value: object) -> str | None:
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return None
    if isinstance(value, str):
        return value.strip() or None
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def group_values(field: str, values: pd.Series, customers: pd.Series) -> pd.Series | Unusable:
    """`values` holds one text or None per conversation. The result is categorical, in the order to show."""
    name = re.sub(r"\W+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", field)).lower()
    if _PERSONAL.search(name):
        return Unusable("it looks like a personal detail")
    present = values.dropna()
    holders = customers[present.index].groupby(present).nunique().sort_values(ascending=False, kind="stable")
    numbers = pd.to_numeric(present, errors="coerce")
    is_quantity = np.isfinite(numbers).mean() >= 0.9 and not _CODE.search(name)
    if is_quantity and len(holders) > _MOST_NAMED:
        numbers = numbers[np.isfinite(numbers)]
        is_age = bool(_AGE.search(name)) and bool(numbers.between(0, 125).all())
        if not is_age and _is_serial(numbers, holders):
            return Unusable("it looks like an id")
        groups, order = _bands(numbers, is_age)
    else:
        if present.str.len().median() > _LONGEST_VALUE:
            return Unusable("it looks like free text")
        common = holders[holders >= FEWEST_TO_NAME]
        order = [value for value in common.index if len(value) <= _LONGEST_VALUE][:_MOST_NAMED]
        if not order or (holders == 1).sum() > max(_MOST_NAMED, holders.sum() / 2):
            return Unusable("few customers share a value, as with an id or free text")
        if is_quantity:
            order.sort(key=lambda value: pd.to_numeric(value, errors="coerce"))
        groups = present[present.isin(order)]
    labels = groups.reindex(present.index, fill_value=OTHER).reindex(values.index, fill_value=MISSING)
    order = [*(label for label in order if label not in (OTHER, MISSING)), OTHER, MISSING]
    return labels.astype(pd.CategoricalDtype(order)).cat.remove_unused_categories()


def _is_serial(numbers: pd.Series, holders: pd.Series) -> bool:
    """Whole numbers that nobody shares, and that either count up or are long and of one length."""
    if (holders > 1).mean() > 0.02 or (numbers % 1 != 0).any():
        return False
    low, high = int(numbers.min()), int(numbers.max())
    return high - low < 2 * len(holders) or len(str(low)) == len(str(high)) >= 6


def _bands(numbers: pd.Series, is_age: bool) -> tuple[pd.Series, list[str]]:
    edges: list[float] = list(_AGE_EDGES)
    if not is_age:
        quartiles = numbers.quantile([0.25, 0.5, 0.75], interpolation="higher")
        # Where most values are the lowest, as with counts, the useful split is from all the rest.
        edges = sorted(
            set(quartiles[quartiles > numbers.min()]) or numbers.drop_duplicates().nsmallest(2)[1:]
        )
        edges = edges or [numbers.min()]
    shown = [f"{edge:,.10g}" for edge in edges]
    between = (
        [f"{low}–{high - 1}" for low, high in pairwise(edges)]
        if is_age
        else [f"{low} to under {high}" for low, high in pairwise(shown)]
    )
    order = [f"under {shown[0]}", *between, f"{shown[-1]} and over"]
    places = np.searchsorted(edges, numbers, side="right")
    return pd.Series(np.array(order, dtype=object)[places], numbers.index), order
