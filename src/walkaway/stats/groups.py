"""Means per outcome, in the paper's way: within each conversation first, then across conversations."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from walkaway.stats.bootstrap import Draws, Resampler, ratio


@dataclass(frozen=True)
class GroupMeans:
    conversations: pd.DataFrame  # conversation_id, is_buyer, value
    non_buyers: Draws
    buyers: Draws
    overall: Draws
    pooled_deviation: Draws

    @property
    def delta(self) -> Draws:
        return self.non_buyers - self.buyers


def placed_pairs(frame: pd.DataFrame) -> pd.DataFrame:
    """The probes behind the paper's figures: at its positions, and with a stage on both sides."""
    return frame[frame["is_positioned"] & frame["is_paired"]]


def group_means(probes: pd.DataFrame, values: pd.Series, resampler: Resampler) -> GroupMeans:
    """Probes whose value is missing are left out."""
    rows = probes[["conversation_id", "is_buyer"]].assign(value=values.astype(float)).dropna(subset="value")
    means = rows.groupby(["conversation_id", "is_buyer"], as_index=False)["value"].mean()
    value, is_buyer = means["value"].to_numpy(), means["is_buyer"].to_numpy(dtype=bool)
    columns = [member * value**power for member in (~is_buyer, is_buyer) for power in (0, 1, 2)]
    n0, sum0, squares0, n1, sum1, squares1 = resampler.sums(means, *columns)
    spread = squares0 - ratio(sum0**2, n0) + squares1 - ratio(sum1**2, n1)
    # What is left of a spread of zero after rounding must not become a huge d.
    spread = np.where(spread < 1e-9, 0, spread)
    deviation = np.sqrt(ratio(spread, np.maximum(n0 + n1 - 2, 0)))
    return GroupMeans(means, ratio(sum0, n0), ratio(sum1, n1), ratio(sum0 + sum1, n0 + n1), deviation)
