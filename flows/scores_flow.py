"""Benchmark results in, and out a report on how much of each score is the simulator's."""

from prefect import flow

from walkaway.tasks import scores_tasks
from walkaway.workflows.scores.scores_result import ScoresResult


@flow(name="scores", flow_run_name="scores {run_id}", persist_result=False)
def scores_flow(run_id: str) -> ScoresResult:
    measured = scores_tasks.measure()
    scores_tasks.check(measured)
    return scores_tasks.write_report(run_id, measured)
