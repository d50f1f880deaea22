"""Labelled probes in; each simulator's figures out."""

from prefect import flow

from walkaway.analysis import Analysis
from walkaway.tasks import checks, results


@flow(name="statistics", flow_run_name="statistics", persist_result=False)
def statistics_flow(run_id: str, buyer_share: float | None, has_probes: bool) -> Analysis:
    analysis = results.measure_simulators(run_id, buyer_share)
    if has_probes:
        checks.check_statistics(run_id, analysis.simulators)
    return analysis
