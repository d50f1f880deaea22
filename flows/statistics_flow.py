"""Labelled probes in; each simulator's figures out."""

from prefect import flow

from walkaway.tasks import check_tasks, result_tasks
from walkaway.workflows.audit.analysis import Analysis


@flow(name="statistics", flow_run_name="statistics", persist_result=False)
def statistics_flow(run_id: str, buyer_share: float | None, has_probes: bool) -> Analysis:
    analysis = result_tasks.measure_simulators(run_id, buyer_share)
    if has_probes:
        check_tasks.check_statistics(run_id, analysis.simulators)
    return analysis
