"""Tasks that run the data checks between the steps."""

from walkaway.checks import steps
from walkaway.simulator_result import SimulatorResult
from walkaway.tasks.step import step, working


@step("check the load")
def check_ingest() -> None:
    with working() as (session, store):
        session.checks.append(steps.check_ingest(store))


@step("check the cut")
def check_truncation(run_id: str | None = None) -> None:
    with working() as (session, store):
        session.checks.append(steps.check_truncation(store, session.settings, run_id))


@step("check the probes")
def check_probes(run_id: str) -> None:
    with working() as (session, store):
        session.checks.append(steps.check_probes(store, session.settings, run_id))


@step("check the simulated turns")
def check_simulation(run_id: str) -> None:
    with working() as (session, store):
        session.checks.append(steps.check_simulation(store, session.settings, run_id))


@step("check the labels")
def check_labels(run_id: str) -> None:
    with working() as (session, store):
        session.checks.append(steps.check_labels(store, run_id))


@step("check the statistics")
def check_statistics(run_id: str, results: dict[str, SimulatorResult]) -> None:
    with working() as (session, store):
        session.checks.append(steps.check_statistics(store, run_id, results))
