"""Whether the agents' order depends on the simulator, in words and as a table."""

from walkaway.report.tables import Rows
from walkaway.stats.formatting import interval
from walkaway.stats.ranking import Ranking

_ANSWERS = {
    "holds": "The agents' ranking holds: it is clear, and the same, under every simulator.",
    "changes": "The agents' ranking changes with the simulator: two of them clearly trade places.",
    "unsettled": "Whether the agents' ranking holds is not settled: no two clearly trade places, but not every "
    "difference is clear.",
}


def answer(ranking: Ranking) -> str:
    if all(len(contest.differences) < 2 for contest in ranking.contests):
        return (
            "No two agents met under more than one simulator, so nothing shows whether their ranking holds."
        )
    return _ANSWERS[ranking.answer]


def differences(ranking: Ranking) -> Rows:
    rows = [
        [f"{contest.second} − {contest.first}", simulator, interval(difference, 100, 1)]
        for contest in ranking.contests
        for simulator, difference in contest.differences.items()
    ]
    return ["Agents", "Simulator", f"Points, with {ranking.level:.1%} intervals"], rows
