"""Does the order of the agents depend on who plays the customer?"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, TypeVar

from walkaway.stats.bootstrap import Estimate, high_end, low_end

Order = Literal["holds", "changes", "unsettled"]
Score = TypeVar("Score")


@dataclass(frozen=True)
class Contest:
    """`second` minus `first`, under each simulator that met both."""

    first: str
    second: str
    differences: dict[str, Estimate | None]
    answer: Order


@dataclass(frozen=True)
class Ranking:
    answer: Order
    level: float  # of each interval, so that all hold together at 95%
    contests: list[Contest]


def rank_agents(
    scores: Mapping[str, Mapping[str, Score]], lead: Callable[[Score, Score, float], Estimate | None]
) -> Ranking | None:
    """`scores` is by agent and then by simulator. None unless two agents share a simulator.

    `lead` gives the second score minus the first, with an interval at the level asked for.
    """
    shared = {
        (first, second): [name for name in scores[first] if name in scores[second]]
        for first, second in combinations(scores, 2)
    }
    if not (comparisons := sum(map(len, shared.values()))):
        return None
    level = 1 - 0.05 / comparisons
    contests = []
    for (first, second), names in shared.items():
        if differences := {name: lead(scores[first][name], scores[second][name], level) for name in names}:
            contests.append(Contest(first, second, differences, _order(list(differences.values()))))
    answers = {contest.answer for contest in contests}
    overall: Order = "changes" if "changes" in answers else "holds" if answers == {"holds"} else "unsettled"
    return Ranking(overall, level, contests)


def clear_sign(figure: Estimate | None) -> int:
    """Zero unless the whole interval lies on one side."""
    return (low_end(figure) > 1e-12) - (high_end(figure) < -1e-12)


def _order(differences: list[Estimate | None]) -> Order:
    signs = set(map(clear_sign, differences))
    if {-1, 1} <= signs:
        return "changes"
    return "holds" if len(differences) > 1 and 0 not in signs else "unsettled"
