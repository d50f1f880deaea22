"""Whether one agent earns less than another from the same customers, with error rates that hold across looks."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, sqrt
from typing import Literal

import pandas as pd
from scipy.special import stdtrit

from walkaway.stats.bootstrap import Estimate, clusters_of
from walkaway.stats.looks import Look, plan_looks

Verdict = Literal["better", "no_worse", "worse", "inconclusive"]


@dataclass(frozen=True)
class Judged:
    verdict: Verdict
    change: Estimate | None  # the candidate minus the baseline, per conversation
    relative_change: Estimate | None  # as a share of what the baseline earned


def sizes_to_play(
    openings: int, trials: int, doublings: int, available: int
) -> Iterator[tuple[Look, int, int]]:
    """Each look with its openings and the trials of each. It adds trials only once the openings have run out."""
    first = min(openings, available) * trials
    for look in plan_looks(first * 2**doublings, first):
        if not look.is_halfway:
            count = min(available, ceil(look.per_outcome / trials))
            yield look, count, ceil(look.per_outcome / count)


def judge_sales(pairs: pd.DataFrame, look: Look, margin: float) -> Judged:
    """A row holds `conversation_id`, `customer_id`, and what the `baseline` and the `candidate` earned.

    A lost conversation's earnings are NaN, and lie between nothing and the row's `most`. Each end of the interval
    takes whichever is worse for it, so that no pattern of losses can bring about a verdict.
    """
    whole = pairs.dropna(subset=["baseline", "candidate"])
    if whole.empty:
        return Judged("inconclusive", None, None)
    baseline, candidate, most = pairs["baseline"], pairs["candidate"], pairs["most"]
    estimate, earned = float((whole["candidate"] - whole["baseline"]).mean()), float(whole["baseline"].mean())
    if clusters_of(pairs).nunique() < 2:
        return Judged("inconclusive", Estimate(estimate, None, None), None)
    low = min(estimate, _least_gain(pairs, baseline.fillna(most), candidate.fillna(0), look.wrong_pass))
    high = max(estimate, -_least_gain(pairs, candidate.fillna(most), baseline.fillna(0), look.wrong_fail))
    verdict: Verdict = "inconclusive"
    if low > -margin * min(earned, baseline.fillna(most).mean()):
        verdict = "better" if low > 0 else "no_worse"
    elif high < 0:
        verdict = "worse"
    relative = Estimate(estimate / earned, max(low / earned, -1), high / earned) if earned else None
    return Judged(verdict, Estimate(estimate, low, high), relative)


def _least_gain(pairs: pd.DataFrame, before: pd.Series, after: pd.Series, error: float) -> float:
    """A one-sided bound on the mean of `after` minus `before`, with a customer's conversations taken together.

    Agents that fared alike so far would give it no width, by the bootstrap too. So the variance gains that of the
    customers who could have differed unseen, much as in Agresti and Coull's interval.
    """
    gain, customers = after - before, clusters_of(pairs)
    residuals = (gain - gain.mean()).groupby(customers).sum()
    at_stake = pd.concat([before, after], axis=1).max(axis=1).groupby(customers).sum()
    count = len(residuals)
    reach = float(stdtrit(count - 1, 1 - error))
    variance = (residuals**2).sum() * count / (count - 1) + reach**2 / 2 * (at_stake**2).mean()
    return float(gain.mean() - reach * sqrt(variance) / len(pairs))
