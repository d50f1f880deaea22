"""Tasks that run the data checks between the steps."""

from collections.abc import Sequence

from prefect import get_run_logger

from walkaway.engine.audit import statistics_check
from walkaway.engine.audit.analysis import Analysis
from walkaway.engine.context import RunContext
from walkaway.ingestion.misreading import reading_warnings
from walkaway.store import data_checks
from walkaway.store.expectation_suites import SuiteResult
from walkaway.tasks.step import step


@step("check the load")
def check_ingest(context: RunContext) -> SuiteResult:
    return data_checks.check_ingest(context.store)


@step("check the cut")
def check_truncation(context: RunContext, of_sample: bool = False) -> SuiteResult:
    return data_checks.check_truncation(
        context.store, context.settings, context.run_id if of_sample else None
    )


@step("check the reading")
def check_reading(context: RunContext) -> list[str]:
    warnings = reading_warnings(context.store)
    for warning in warnings:
        get_run_logger().warning(warning)
    return warnings


@step("check the probes")
def check_probes(context: RunContext) -> SuiteResult:
    return data_checks.check_probes(context.store, context.settings, context.run_id)


@step("check the simulated turns")
def check_simulation(context: RunContext, simulators: Sequence[str]) -> SuiteResult:
    return data_checks.check_simulation(context.store, simulators, context.run_id)


@step("check the labels")
def check_labels(context: RunContext) -> SuiteResult:
    return data_checks.check_labels(context.store, context.run_id)


@step("check the statistics")
def check_statistics(context: RunContext, analysis: Analysis) -> SuiteResult:
    return statistics_check.check_statistics(context.store, context.run_id, analysis.simulators)
