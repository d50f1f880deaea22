"""Does the order of the agents depend on who plays the customer?"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from walkaway.stats.bootstrap import Draws, Estimate

Answer = Literal["holds", "changes", "unsettled"]


@dataclass(frozen=True)
class Contest:
    """`second` minus `first`, under each simulator that met both."""

    first: str
    second: str
    differences: dict[str, Estimate | None]
    answer: Answer


@dataclass(frozen=True)
class Ranking:
    answer: Answer
    level: float  # of each interval, so that all hold together at 95%
    contests: list[Contest]


def rank_agents(scores: Mapping[str, Mapping[str, Draws]]) -> Ranking | None:
    """`scores` is by agent and then by simulator. None unless two agents share a simulator."""
    gaps = {
        (first, second): {
            name: scores[second][name] - draws
            for name, draws in scores[first].items()
            if name in scores[second]
        }
        for first, second in combinations(scores, 2)
    }
    if not (made := sum(map(len, gaps.values()))):
        return None
    level = 1 - 0.05 / made
    contests = []
    for (first, second), by_simulator in gaps.items():
        if differences := {name: Estimate.of(draws, level) for name, draws in by_simulator.items()}:
            contests.append(Contest(first, second, differences, _answer(list(differences.values()))))
    answers = {contest.answer for contest in contests}
    overall: Answer = "changes" if "changes" in answers else "holds" if answers == {"holds"} else "unsettled"
    return Ranking(overall, level, contests)


def clear_sign(figure: Estimate | None) -> int:
    """Zero unless the whole interval lies on one side."""
    if figure is None or figure.low is None or figure.high is None:
        return 0
    return (figure.low > 1e-12) - (figure.high < -1e-12)


def _answer(differences: list[Estimate | None]) -> Answer:
    signs = set(map(clear_sign, differences))
    if {-1, 1} <= signs:
        return "changes"
    return "holds" if len(differences) > 1 and 0 not in signs else "unsettled"
