"""What whole conversations showed. As JSON it is printed and stored, so fields are only added."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pandas as pd

from walkaway.checks.suites import SuiteResult
from walkaway.dialogue import LEAVING
from walkaway.fitting.lessons import Lesson
from walkaway.models.usage import CallCounts, Usage
from walkaway.settings.root import Settings
from walkaway.stats.bootstrap import Draws, Estimate, Resampler
from walkaway.stats.courses import Course, Courses, Gap, horizon_of, until_decided
from walkaway.stats.ranking import Ranking, rank_agents
from walkaway.trials.playing import Trial


@dataclass(frozen=True)
class Pairing:
    agent: str
    simulator: str
    is_outcome_informed: bool
    endings: dict[str, int]
    course: Course
    gap: Gap


@dataclass(frozen=True)
class Compared:
    openings: int
    horizon: int  # the figures cover this many customer turns
    real: Course
    pairings: list[Pairing]
    ranking: Ranking | None  # by the share that reaches deciding


@dataclass(frozen=True)
class ConverseResult(Compared):
    run_id: str
    report: str
    notes: list[str]
    calls: CallCounts
    usage: list[Usage]
    checks: list[SuiteResult]
    provenance: dict[str, Any]


def compare_trials(openings: Sequence[Lesson], trials: Sequence[Trial], settings: Settings) -> Compared:
    """Trials of one agent and simulator stand together."""
    most = settings.converse.max_turns
    real_frame = pd.DataFrame(
        {
            "conversation_id": found.conversation_id,
            "customer_id": found.customer_key,
            "moves": until_decided([*found.stages, *[LEAVING] * found.is_exit], most),
        }
        for found in openings
    )
    frames = {
        names: pd.DataFrame(
            {key: getattr(trial, key) for key in ("conversation_id", "moves", "ending")} for trial in group
        )
        for names, group in groupby(trials, lambda trial: (trial.agent, trial.simulator))
    }
    horizon = horizon_of([real_frame, *frames.values()], most)
    resampler = Resampler(real_frame, settings.sample.seed)
    real = Courses(real_frame, horizon, resampler)
    pairings = []
    reached: dict[str, dict[str, Draws]] = {}
    for (agent, simulator), frame in frames.items():
        own = Courses(frame, horizon, resampler)
        is_informed = bool(settings.simulators[simulator].hidden_intent)
        endings = dict(Counter(frame["ending"]))
        pairings.append(Pairing(agent, simulator, is_informed, endings, own.course(), own.against(real)))
        reached.setdefault(agent, {})[simulator] = own.reach_deciding
    ranking = rank_agents(reached, lambda first, second, level: Estimate.of(second - first, level))
    return Compared(len(openings), horizon, real.course(), pairings, ranking)
