"""Bias as people would have labelled it: the perceiver's figure plus its mean error on a random sheet.

This is prediction-powered inference (arXiv:2301.09633). Its library, ppi-python, takes weights but treats rows as
independent. A customer's turns are not, so the intervals come from our own `Resampler`.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from walkaway.stats.bias import OUTCOMES
from walkaway.stats.bootstrap import Draws, Estimate, Resampler
from walkaway.stats.groups import group_means, placed_pairs
from walkaway.stats.marginal import (
    marginal_means,
    marginal_pairs,
    marginal_weights,
    share_of_conversation,
)

FEWEST_LABELS = 10


@dataclass(frozen=True, kw_only=True)
class Correction:
    """A figure is None if a group of turns that it rests on has fewer labels than `labels_needed`."""

    bias_non_buyers: Estimate | None
    bias_buyers: Estimate | None
    marginal_bias: Estimate | None
    delta: Estimate | None
    labels: dict[str, dict[str, dict[str, int]]]  # "bias" or "marginal_bias", then outcome, then side
    labels_needed: int = FEWEST_LABELS


def correct_bias(
    frame: pd.DataFrame, sheet: pd.DataFrame, buyer_share: float | None, resampler: Resampler
) -> Correction:
    """`frame` is one simulator's prepared pairs, and `sheet` has a row per labelled turn of theirs.

    Its columns are `probe_id`, `is_simulated`, people's `depth`, the `perceived_depth`, and a `weight` that
    is the inverse of the turn's chance to be drawn.
    """
    columns = {}
    for side, is_simulated in (("real", False), ("simulated", True)):
        turns = sheet[sheet["is_simulated"] == is_simulated].set_index("probe_id").reindex(frame["probe_id"])
        turns.index = frame.index
        # A taught perceiver has seen these turns' labels. The sheet holds what it says without them.
        columns[f"{side}_depth"] = turns["perceived_depth"].fillna(frame[f"{side}_depth"])
        columns[f"{side}_error"] = turns["depth"] - turns["perceived_depth"]
        columns[f"{side}_weight"] = turns["weight"]
    columns["difference"] = columns["simulated_depth"] - columns["real_depth"]
    kept = ["conversation_id", "is_buyer", "is_paired", "is_positioned", "spot_weight"]
    frame = pd.DataFrame({name: frame[name] for name in kept} | columns)

    placed = placed_pairs(frame)
    plain = group_means(placed, placed["difference"], resampler)
    errors, labels = _errors(placed, share_of_conversation(placed), resampler)
    non_buyers, buyers = plain.non_buyers + errors["non_buyers"], plain.buyers + errors["buyers"]

    turns = marginal_pairs(frame)
    marginal, share = marginal_means(turns, buyer_share, resampler, turns["difference"], turns["is_buyer"])
    errors, marginal_labels = _errors(turns, marginal_weights(turns, None), resampler)
    return Correction(
        bias_non_buyers=Estimate.of(non_buyers),
        bias_buyers=Estimate.of(buyers),
        marginal_bias=Estimate.of(marginal + (1 - share) * errors["non_buyers"] + share * errors["buyers"]),
        delta=Estimate.of(non_buyers - buyers),
        labels={"bias": labels, "marginal_bias": marginal_labels},
    )


def _errors(
    probes: pd.DataFrame, weights: Draws, resampler: Resampler
) -> tuple[dict[str, Draws | float], dict[str, dict[str, int]]]:
    """Per outcome, what people's labels add to a bias that gives the probes these weights, and their count.

    The error depends on the mix of true stages, so no side or outcome borrows another's.
    """
    errors, labels = {}, {}
    turns, outcomes = probes[["conversation_id"]], probes["is_buyer"].to_numpy()
    for outcome, is_buyer in OUTCOMES.items():
        means, counts = {}, {}
        for side in ("real", "simulated"):
            error, weight = (probes[f"{side}_{name}"].to_numpy(dtype=float) for name in ("error", "weight"))
            used = np.isfinite(error) & (outcomes == is_buyer)
            means[side] = _mean(turns[used], error[used], (weights * weight)[used], resampler)
            counts[side] = int(used.sum())
        errors[outcome], labels[outcome] = means["simulated"] - means["real"], counts
    return errors, labels


def _mean(turns: pd.DataFrame, errors: Draws, weights: Draws, resampler: Resampler) -> Draws | float:
    if len(turns) < FEWEST_LABELS:
        return np.nan
    shares = weights / weights.sum()
    mean = float(shares @ errors)
    # A few unequal weights pull the mean towards their own turns, which makes a plain bootstrap too narrow.
    # So each turn is held against the mean of the others, as in a jackknife.
    (swings,) = resampler.sums(turns, shares * (errors - mean) / (1 - shares))
    # The spread is itself estimated from few turns: Student's t, on Kish's effective number of them.
    widening = scipy.stats.t.ppf(0.975, max(1 / (shares @ shares) - 1, 1)) / scipy.stats.norm.ppf(0.975)
    draws: Draws = mean + widening * (swings - swings[0])
    return draws
