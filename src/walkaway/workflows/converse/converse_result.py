"""What whole conversations showed. As JSON it is printed and stored, so fields are only added."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pandas as pd

from walkaway.core.settings.root import Settings
from walkaway.core.turns import LEAVING
from walkaway.llm.usage import CallCounts, Usage
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.stats.bootstrap import Draws, Estimate, Resampler
from walkaway.stats.ranking import Ranking, rank_agents
from walkaway.stats.trajectories import Gap, Trajectories, Trajectory, horizon_of, until_decided
from walkaway.store.expectation_suites import SuiteResult
from walkaway.workflows.converse.episodes import Episode


@dataclass(frozen=True)
class Pairing:
    agent: str
    simulator: str
    is_outcome_informed: bool
    endings: dict[str, int]
    course: Trajectory
    gap: Gap


@dataclass(frozen=True)
class Compared:
    openings: int
    horizon: int  # the figures cover this many customer turns
    real: Trajectory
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


def compare_episodes(
    openings: Sequence[LabelledConversation], episodes: Sequence[Episode], settings: Settings
) -> Compared:
    """Episodes of one agent and simulator stand together."""
    most = settings.converse.max_turns
    real_frame = pd.DataFrame(
        {
            "conversation_id": opening.conversation_id,
            "customer_id": opening.customer_key,
            "moves": until_decided([*opening.stages, *[LEAVING] * opening.is_exit], most),
        }
        for opening in openings
    )
    frames = {
        names: pd.DataFrame(
            {key: getattr(episode, key) for key in ("conversation_id", "moves", "ending")}
            for episode in group
        )
        for names, group in groupby(episodes, lambda episode: (episode.agent, episode.simulator))
    }
    horizon = horizon_of([real_frame, *frames.values()], most)
    resampler = Resampler(real_frame, settings.sample.seed)
    real = Trajectories(real_frame, horizon, resampler)
    pairings = []
    reached: dict[str, dict[str, Draws]] = {}
    for (agent, simulator), frame in frames.items():
        simulated = Trajectories(frame, horizon, resampler)
        is_informed = bool(settings.simulators[simulator].hidden_intent)
        endings = dict(Counter(frame["ending"]))
        pairings.append(
            Pairing(agent, simulator, is_informed, endings, simulated.trajectory(), simulated.against(real))
        )
        reached.setdefault(agent, {})[simulator] = simulated.reach_deciding
    ranking = rank_agents(reached, lambda first, second, level: Estimate.of(second - first, level))
    return Compared(len(openings), horizon, real.trajectory(), pairings, ranking)
