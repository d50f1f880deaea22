"""Whether the agents' order depends on the simulator. Whole conversations and benchmark scores both ask it."""

from walkaway.report.blocks import Table, Text
from walkaway.stats.formatting import confidence, interval
from walkaway.stats.ranking import Ranking

_ANSWERS = {
    "holds": "The agents' ranking holds: it is clear, and the same, under every simulator.",
    "changes": "The agents' ranking changes with the simulator: two of them clearly trade places.",
    "unsettled": "Whether the agents' ranking holds is not settled: no two clearly trade places, but not every "
    "difference is clear.",
}
_UNTESTED = "No two agents met under more than one simulator, so nothing shows whether their ranking holds."


def ranking_answer(ranking: Ranking) -> Text:
    is_tested = any(len(contest.differences) > 1 for contest in ranking.contests)
    return Text(lead=_ANSWERS[ranking.answer] if is_tested else _UNTESTED)


def ranking_table(ranking: Ranking, is_money: bool = False) -> Table:
    unit, scale, digits = ("Revenue", 1, 2) if is_money else ("Points", 100, 1)
    rows = [
        [f"{contest.second} − {contest.first}", simulator, interval(difference, scale, digits)]
        for contest in ranking.contests
        for simulator, difference in contest.differences.items()
    ]
    return Table(["Agents", "Simulator", f"{unit}, with {confidence(ranking.level)} intervals"], rows, (0, 1))
