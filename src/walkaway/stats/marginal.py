"""Means over the turns that a simulator would meet in use, with buyers at their real share."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from walkaway.stats.bootstrap import Draws, Resampler, ratio


def has_spot_probes(frame: pd.DataFrame) -> bool:
    return bool((frame["spot_weight"] > 0).any())


def marginal_probes(frame: pd.DataFrame) -> pd.DataFrame:
    """Spot probes where there are any, since the positions depend on a length that no simulator knows."""
    return frame[frame["spot_weight"] > 0 if has_spot_probes(frame) else frame["is_positioned"]]


def marginal_means(
    rows: pd.DataFrame, buyer_share: float | None, resampler: Resampler, *columns: ArrayLike
) -> list[Draws]:
    """`rows` is a part of `marginal_probes`. Without a share of buyers, position probes give no figure."""
    share_of_conversation = 1 / rows.groupby("conversation_id")["is_buyer"].transform("size").to_numpy(
        dtype=float
    )
    is_buyer = rows["is_buyer"].to_numpy(dtype=bool)
    is_spot = has_spot_probes(rows)
    weight = rows["spot_weight"].to_numpy(dtype=float) if is_spot else share_of_conversation
    values = [weight, *(weight * np.asarray(column, dtype=float) for column in columns)]
    parts = [member * value for member in (~is_buyer, is_buyer) for value in (share_of_conversation, *values)]
    sums = np.array(resampler.sums(rows, *parts)).reshape(2, len(values) + 1, -1)

    # The sample is balanced by design, so each outcome keeps its weight in every resample.
    conversations = sums[:, 0]
    share = np.nan if buyer_share is None else buyer_share
    sizes = conversations[:, 0] if is_spot else np.array([1 - share, share])
    scales = np.where(sizes[:, None] == 0, 0, ratio(sizes[:, None], conversations))
    total, *weighted = (sums[:, 1:] * scales[:, None]).sum(axis=0)
    return [ratio(part, total) for part in weighted]
