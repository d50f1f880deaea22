"""Benchmark results in, and out a report on how much of each score is the simulator's."""

from prefect import flow

from walkaway.commands.scores.scores_result import ScoresResult
from walkaway.tasks import scores_tasks


@flow(name="scores", persist_result=False)
def scores_flow() -> ScoresResult:
    measured = scores_tasks.measure()
    return scores_tasks.write_report(measured, [scores_tasks.check(measured)])
