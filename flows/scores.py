"""Benchmark results in, and out a report on how much of each score is the simulator's."""

from prefect import flow

from walkaway.scores.result import ScoresResult
from walkaway.tasks import scores


@flow(name="scores", flow_run_name="scores {run_id}", persist_result=False)
def scores_flow(run_id: str) -> ScoresResult:
    measured = scores.measure()
    scores.check(measured)
    return scores.write_report(run_id, measured)
