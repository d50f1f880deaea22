"""False alerts a year, and how often a shift is caught, over simulated nights in the synthetic world.

python -m benchmarks.alert_rates

The nights go through the product's own alert rules. For time, each night's interval for the marginal bias is
the usual linearised one instead of a bootstrap, and its verdict rests on that one criterion.
"""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from benchmarks.synthetic_world import LEAVE, draw_probes
from walkaway.commands.nightly.alerts import review_night
from walkaway.core.settings.root import Settings
from walkaway.engine.audit.night_result import Alert, Night
from walkaway.stats.bootstrap import Estimate

SETTINGS = Settings()
WINDOW = int(SETTINGS.nightly.days)
CUSTOMERS_A_DAY = 80  # about three times the sample in each window


def conversations(random: np.random.Generator, days: int) -> pd.DataFrame:
    probes = draw_probes(random, CUSTOMERS_A_DAY * days)
    weight = probes["spot_weight"] * ((probes["real"] != LEAVE) & (probes["perfect"] != LEAVE))
    sums = probes.assign(weight=weight, total=weight * (probes["perfect"] - probes["real"]))
    found = sums.groupby(["conversation", "customer", "is_buyer"], as_index=False)[["weight", "total"]].sum()
    # The row order stands in for the seeded hash that picks the sample.
    return found.assign(day=random.integers(days, size=len(found))).sample(frac=1, random_state=random)


def play(
    random: np.random.Generator, days: int, bias: float, shift: float = 0, shifted_from: int = 0
) -> Iterator[Alert]:
    logs = conversations(random, days)
    day, is_buyer, weight, customer = (
        logs[name].to_numpy() for name in ("day", "is_buyer", "weight", "customer")
    )
    total = logs["total"].to_numpy() + weight * (bias + shift * (day >= shifted_from))
    bound, half = SETTINGS.criteria.marginal_bias, int(SETTINGS.sample.conversations) // 2
    earlier: list[Night] = []
    for end in range(WINDOW, days + 1):
        groups = [
            np.flatnonzero((day >= end - WINDOW) & (day < end) & (is_buyer == outcome)) for outcome in (0, 1)
        ]
        rows = np.concatenate([group[:half] for group in groups])
        scale = np.concatenate(
            [np.full(len(group[:half]), len(group) / len(group[:half])) for group in groups]
        )
        mean = scale @ total[rows] / (scale @ weight[rows])
        residuals = np.bincount(customer[rows], scale * (total[rows] - mean * weight[rows]))
        error = np.sqrt((residuals**2).sum()) / (scale @ weight[rows])
        margin = (bound - abs(mean)) / error
        verdict = "pass" if margin > 1.645 else "fail" if margin < -1.645 else "inconclusive"
        window = (datetime(2026, 1, 1) + timedelta(days=offset) for offset in (end - WINDOW, end))
        figure = Estimate(mean, mean - 1.96 * error, mean + 1.96 * error)
        night, alerts = review_night(
            Night("", "", "", *window, verdict, half, figure, None), earlier, SETTINGS.alerts.drift_z
        )
        earlier.append(night)
        yield from alerts


def false_alerts_per_year(years: int, bias: float = 0) -> dict[str, float]:
    """Each year has 365 nights on which there is a preceding window to compare with."""
    raised = Counter(
        alert.kind
        for year in range(years)
        for alert in play(np.random.default_rng([3, year]), 364 + 2 * WINDOW, bias)
    )
    return {kind: raised[kind] / years for kind in ("drift", "verdict")}


def share_caught(trials: int, shift: float = 0.25) -> float:
    """Caught by the first night whose whole window comes after the shift."""
    plays = (
        play(np.random.default_rng([4, trial]), 3 * WINDOW, 0, shift, 2 * WINDOW) for trial in range(trials)
    )
    return float(np.mean([any(alert.kind == "drift" for alert in alerts) for alerts in plays]))


if __name__ == "__main__":
    for bias in (0, SETTINGS.criteria.marginal_bias):
        print(
            f"False alerts a year, over 40 years at a steady bias of {bias}: {false_alerts_per_year(40, bias)}"
        )
    print(f"A shift of 0.25 caught within one window, of 200: {share_caught(200):.1%}")
