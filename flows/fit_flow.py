"""Audit one fitted simulator, cross-fitted, and then write it to a file."""

from prefect import State, flow

from walkaway.flows.audit_flow import audit_steps
from walkaway.tasks import fit_tasks, result_tasks
from walkaway.tasks.fan_out import batch_runner
from walkaway.tasks.final_states import final_state
from walkaway.workflows.audit.audit_result import AuditResult


@flow(name="fit", task_runner=batch_runner(), persist_result=False)
def fit_flow(path: str) -> State[AuditResult]:
    """The run's job comes from `prepare_fit`."""
    parts = audit_steps("named")
    result = result_tasks.write_report(parts)
    fit_tasks.write_simulator(parts.fits, result, path)
    return final_state(result)
