"""Tasks that run the data checks between the steps."""

from walkaway.store import data_checks
from walkaway.tasks.step import step, working
from walkaway.workflows.audit import statistics_check
from walkaway.workflows.audit.simulator_result import SimulatorResult


@step("check the load")
def check_ingest() -> None:
    with working() as (context, store):
        context.checks.append(data_checks.check_ingest(store))


@step("check the cut")
def check_truncation(run_id: str | None = None) -> None:
    with working() as (context, store):
        context.checks.append(data_checks.check_truncation(store, context.settings, run_id))


@step("check the probes")
def check_probes(run_id: str) -> None:
    with working() as (context, store):
        context.checks.append(data_checks.check_probes(store, context.settings, run_id))


@step("check the simulated turns")
def check_simulation(run_id: str) -> None:
    with working() as (context, store):
        context.checks.append(data_checks.check_simulation(store, context.settings, run_id))


@step("check the labels")
def check_labels(run_id: str) -> None:
    with working() as (context, store):
        context.checks.append(data_checks.check_labels(store, run_id))


@step("check the statistics")
def check_statistics(run_id: str, results: dict[str, SimulatorResult]) -> None:
    with working() as (context, store):
        context.checks.append(statistics_check.check_statistics(store, run_id, results))
