"""The whole User-Sim Index (arXiv:2603.11245), from whichever of its six parts can be had."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

import pandas as pd

from walkaway.stats.style import DIMENSIONS

SURVEY_ITEMS = 8
PARTS = (*DIMENSIONS, "Eval", "Calibration")


@dataclass(frozen=True)
class SurveyItem:
    name: str
    tasks: int
    human: float
    simulated: float


@dataclass(frozen=True)
class Usi:
    name: str
    score: float | None
    parts: dict[str, float | None]  # each from 0 to 100
    parts_used: list[str]


def user_sim_index(
    dimensions: Mapping[str, float | None], evaluation: float | None, calibration_error: float | None
) -> Usi:
    calibration = None if calibration_error is None else 100 * (1 - calibration_error)
    parts = dict(zip(PARTS, [*map(dimensions.get, DIMENSIONS), evaluation, calibration], strict=True))
    used = {name: score for name, score in parts.items() if score is not None}
    # Never plain "USI": the word lists are not the paper's.
    return Usi("USI-style", fmean(used.values()) if used else None, parts, list(used))


def compare_surveys(human: pd.DataFrame, simulated: pd.DataFrame) -> list[SurveyItem]:
    """Each frame is indexed by task, with a row for each run and a column for each item, scaled to 0..1."""
    items = []
    for name in human.columns.intersection(simulated.columns):
        means = [side[name].groupby(level=0).mean() for side in (human, simulated)]
        if len(both := pd.concat(means, axis=1).dropna()):
            items.append(SurveyItem(name, len(both), *map(float, both.mean())))
    return items


def survey_score(items: list[SurveyItem]) -> float | None:
    return 100 * (1 - fmean(abs(item.simulated - item.human) for item in items)) if items else None
