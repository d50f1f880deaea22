"""How far two or more readers agree on the stages of the same turns, beyond chance."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from walkaway.core.turns import STAGES
from walkaway.stats.bootstrap import Draws, Estimate, Resampler, ratio


@dataclass(frozen=True)
class Agreement:
    """Cohen's kappa, on the turns that both readers labelled."""

    turns: int
    conversations: int
    kappa: Estimate | None
    same_share: float | None
    # In the order of the stages: a row is the first reader's, a column the second's.
    confusion: list[list[int]]


@dataclass(frozen=True)
class GroupAgreement:
    """Fleiss' kappa."""

    turns: int
    labels_per_turn: int
    kappa: Estimate | None


def cohens_kappa(turns: pd.DataFrame, first: str, second: str, resampler: Resampler) -> Agreement:
    """`first` and `second` name columns of stages."""
    both = turns.dropna(subset=[first, second])
    confusion = _indicators(both[first]).T @ _indicators(both[second])
    return Agreement(
        turns=len(both),
        conversations=both["conversation_id"].nunique(),
        kappa=_estimate(kappa_draws(both, first, second, resampler), both, resampler),
        same_share=float(confusion.trace() / len(both)) if len(both) else None,
        confusion=confusion.astype(int).tolist(),
    )


def kappa_draws(turns: pd.DataFrame, first: str, second: str, resampler: Resampler) -> Draws:
    """Cohen's kappa, on turns that all have both stages."""
    of_first, of_second = _indicators(turns[first]), _indicators(turns[second])
    same = (of_first * of_second).sum(axis=1)
    observed, *shares = resampler.means(turns, np.ones(len(turns)), same, *of_first.T, *of_second.T)
    chance = (np.array(shares[: len(STAGES)]) * np.array(shares[len(STAGES) :])).sum(axis=0)
    return ratio(observed - chance, 1 - chance)


def kappa_by_side(turns: pd.DataFrame, first: str, second: str, resampler: Resampler) -> dict[str, Agreement]:
    """A reader may be good on real turns and poor on simulated ones, which would bias every figure."""
    is_simulated = turns["is_simulated"].astype(bool)
    sides = {"all": turns, "real": turns[~is_simulated], "simulated": turns[is_simulated]}
    return {side: cohens_kappa(rows, first, second, resampler) for side, rows in sides.items()}


def fleiss_kappa(turns: pd.DataFrame, columns: list[str], resampler: Resampler) -> GroupAgreement | None:
    """It needs equally many labels on every turn, so only turns with the commonest number above one count."""
    counts = np.sum([_indicators(turns[column]) for column in columns], axis=0)
    given = counts.sum(axis=1)
    if not (given > 1).any():
        return None
    size = int(pd.Series(given[given > 1]).mode().max())
    rows, counts = turns[given == size], counts[given == size]
    agreeing = (counts * (counts - 1)).sum(axis=1) / (size * (size - 1))
    observed, *shares = resampler.means(rows, np.ones(len(rows)), agreeing, *(counts / size).T)
    chance = np.square(shares).sum(axis=0)
    return GroupAgreement(len(rows), size, _estimate(ratio(observed - chance, 1 - chance), rows, resampler))


def majority(turns: pd.DataFrame, columns: list[str]) -> pd.Series:
    """The stage that more than half of a turn's labels name, if there is one."""
    counts = np.sum([_indicators(turns[column]) for column in columns], axis=0)
    commonest = pd.Series(np.array(STAGES)[counts.argmax(axis=1)], index=turns.index)
    return commonest.where(2 * counts.max(axis=1) > counts.sum(axis=1))


def _indicators(stages: pd.Series) -> Draws:
    return np.column_stack([stages.isin([stage]) for stage in STAGES]).astype(float)


def _estimate(kappa: Draws, turns: pd.DataFrame, resampler: Resampler) -> Estimate | None:
    """Every resample of one customer is the same, which is no certainty."""
    return Estimate.of(kappa, is_small=len(set(resampler.cluster_codes(turns))) < 2)
