"""Whether an agent succeeds with a simulator as it does with people, by difficulty (arXiv:2601.17087)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from walkaway.stats.bootstrap import Estimate
from walkaway.stats.pass_rates import Chance, Trials, mean_difference, rates, shared_tasks, shuffled_totals

EDGES = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)


@dataclass(frozen=True)
class Bin:
    """The tasks whose success rate is from `low` up to `high`. Only the last bin includes its upper edge."""

    low: float
    high: float
    tasks: int
    human_runs: int
    human: float | None
    simulated: float | None
    signed_error: Estimate | None  # simulated minus human


@dataclass(frozen=True)
class Calibration:
    tasks: int
    human_runs: int
    error: float
    chance: Chance  # of the error, which is above zero even for a perfect simulator
    signed_error: Estimate | None
    bins: list[Bin]


def difficulty_bins(
    tasks: Sequence[str], others: Sequence[Trials], compared: Sequence[Trials]
) -> dict[str, int]:
    """Each task's bin, by its success rate in the other runs, or in the compared ones if no other has it.

    There both sides' trials are pooled. By one side alone, its bad luck would make a task hard and also make
    the other side look better on it, so that even a perfect simulator would show the error changing sign.
    """
    bins = {}
    for task in tasks:
        if other_rates := [np.mean(side[task]) for side in others if task in side]:
            rate = np.mean(other_rates)
        else:
            rate = np.mean([won for side in compared for won in side[task]])
        bins[task] = int(np.searchsorted(EDGES[1:-1], rate + 1e-9))
    return bins


def calibrate(simulated: Trials, human: Trials, bins: Mapping[str, int]) -> Calibration:
    """On the tasks in `bins`, which must include one of `human`'s. A task counts by its human runs on both sides."""
    tasks = [task for task in shared_tasks(human, simulated) if task in bins]
    frame = pd.DataFrame(
        {
            "bin": [bins[task] for task in tasks],
            "runs": [len(human[task]) for task in tasks],
            "human": rates(human, tasks),
            "simulated": rates(simulated, tasks),
        }
    )
    shares = np.eye(len(EDGES) - 1)[frame["bin"]] * (frame[["runs"]] / frame["runs"].sum()).to_numpy()
    totals = shuffled_totals([simulated, human], tasks, shares)
    errors = np.abs(totals[:, 0] - totals[:, 1]).sum(axis=1)
    return Calibration(
        tasks=len(tasks),
        human_runs=int(frame["runs"].sum()),
        error=float(errors[0]),
        chance=Chance.of(errors),
        signed_error=_signed_error(frame),
        bins=[_bin(number, frame[frame["bin"] == number]) for number in range(len(EDGES) - 1)],
    )


def _bin(number: int, rows: pd.DataFrame) -> Bin:
    human, simulated = (
        float(np.average(rows[side], weights=rows["runs"])) if len(rows) else None
        for side in ("human", "simulated")
    )
    sizes = len(rows), int(rows["runs"].sum())
    return Bin(EDGES[number], EDGES[number + 1], *sizes, human, simulated, _signed_error(rows))


def _signed_error(rows: pd.DataFrame) -> Estimate | None:
    return mean_difference(rows["simulated"] - rows["human"], weights=rows["runs"])
