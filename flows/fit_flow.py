"""Audit one fitted simulator, cross-fitted, and then write it to a file."""

from dataclasses import replace

from prefect import State, flow

from walkaway.core.defaults import PRESSURE_CONVERSATIONS
from walkaway.engine.audit.audit_result import AuditResult
from walkaway.flows.audit_flow import audit_steps
from walkaway.flows.pressure_flow import pressure_steps
from walkaway.tasks import fit_tasks, result_tasks
from walkaway.tasks.fan_out import batch_runner
from walkaway.tasks.final_states import final_state
from walkaway.tasks.step import current_context


@flow(name="fit", task_runner=batch_runner(), persist_result=False)
def fit_flow(path: str) -> State[AuditResult]:
    """The run's job comes from `prepare_fit`."""
    parts = audit_steps("named")
    ((name, simulator),) = current_context().settings.simulators.items()
    # A willingness model states its chances, so this costs no call.
    if parts.fits and simulator.has_willingness_model:
        real = parts.fits.conversations[:PRESSURE_CONVERSATIONS]
        parts = replace(parts, pressure=pressure_steps([name], real, parts.fits))
    result = result_tasks.write_report(parts)
    fit_tasks.write_simulator(parts.fits, result, path)
    return final_state(result)
