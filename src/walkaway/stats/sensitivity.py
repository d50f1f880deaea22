"""How far one agent's score moves with the simulator, and whether trials alone would move it as far."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import ceil

import numpy as np
import scipy

from walkaway.stats.bootstrap import Estimate
from walkaway.stats.pass_rates import Chance, Trials, mean_difference, rates, shared_tasks, shuffled_totals
from walkaway.stats.significance import ALPHA, holm

NOTABLE = 0.09  # what a change of simulator alone did to a score in arXiv:2601.17087
_POWER = 0.8


@dataclass(frozen=True)
class PairedDifference:
    """`second` minus `first`."""

    first: str
    second: str
    difference: Estimate | None
    tasks_higher: int
    tasks_lower: int
    p_value: float
    holm_p: float


@dataclass(frozen=True)
class Sensitivity:
    agent: str
    tasks: list[str]  # those that every simulator played
    rates: dict[str, list[float]]  # by simulator, each task's share of successes
    pass_hat_1: dict[str, float]
    fewest_trials: int
    spread: float  # the highest pass^1 minus the lowest
    chance: Chance  # of the spread
    exceeds_noise: bool
    trial_noise: float | None  # the standard deviation of a pass^1 between reruns; it takes two trials
    tasks_needed: int | None  # for one pair to show a NOTABLE difference
    pairs: list[PairedDifference]


def measure_sensitivity(agent: str, by_simulator: Mapping[str, Trials]) -> Sensitivity | None:
    """None unless two simulators played, and all share a task."""
    sides = list(by_simulator.values())
    if len(sides) < 2 or not (tasks := shared_tasks(*sides)):
        return None
    by_task = {name: rates(trials, tasks) for name, trials in by_simulator.items()}
    spreads = _spreads(sides, tasks)
    chance = Chance.of(spreads)
    gaps = {(first, second): by_task[second] - by_task[first] for first, second in combinations(by_task, 2)}
    p_values = {
        pair: Chance.of(_spreads([by_simulator[name] for name in pair], tasks)).p_value for pair in gaps
    }
    corrected = holm(p_values)
    return Sensitivity(
        agent=agent,
        tasks=tasks,
        rates={name: task_rates.tolist() for name, task_rates in by_task.items()},
        pass_hat_1={name: float(task_rates.mean()) for name, task_rates in by_task.items()},
        fewest_trials=min(len(side[task]) for side in sides for task in tasks),
        spread=float(spreads[0]),
        chance=chance,
        exceeds_noise=chance.p_value < ALPHA,
        trial_noise=_trial_noise(sides, tasks),
        tasks_needed=_tasks_needed(list(gaps.values())),
        pairs=[
            PairedDifference(
                *pair,
                mean_difference(gap),
                int(sum(gap > 0)),
                int(sum(gap < 0)),
                p_values[pair],
                corrected[pair],
            )
            for pair, gap in gaps.items()
        ],
    )


def _spreads(sides: Sequence[Trials], tasks: Sequence[str]) -> np.ndarray:
    scores = shuffled_totals(sides, tasks, np.full((len(tasks), 1), 1 / len(tasks)))[:, :, 0]
    return np.asarray(np.ptp(scores, axis=1))


def _trial_noise(sides: Sequence[Trials], tasks: Sequence[str]) -> float | None:
    repeated = [side for side in sides if all(len(side[task]) > 1 for task in tasks)]
    variances = [sum(np.var(side[task], ddof=1) / len(side[task]) for task in tasks) for side in repeated]
    return float(np.sqrt(np.mean(variances)) / len(tasks)) if repeated else None


def _tasks_needed(gaps: Sequence[np.ndarray]) -> int | None:
    if len(gaps[0]) < 2 or (variance := np.mean([np.var(gap, ddof=1) for gap in gaps])) < 1e-12:
        return None
    return ceil(
        float(
            (scipy.stats.norm.ppf(1 - ALPHA / 2) + scipy.stats.norm.ppf(_POWER)) ** 2 * variance / NOTABLE**2
        )
    )
