"""Labelled probes in; each simulator's figures out."""

from prefect import flow

from walkaway.engine.audit.analysis import Analysis
from walkaway.stats.looks import Look
from walkaway.store.expectation_suites import SuiteResult
from walkaway.tasks import check_tasks, result_tasks


@flow(name="statistics", flow_run_name="statistics", persist_result=False)
def statistics_flow(
    buyer_share: float | None, has_probes: bool, simulators: list[str], look: Look
) -> tuple[Analysis, list[SuiteResult]]:
    analysis = result_tasks.measure_simulators(buyer_share, simulators, look)
    return analysis, [check_tasks.check_statistics(analysis)] if has_probes else []
