"""Audit one fitted simulator, cross-fitted, and then write it to a file."""

from prefect import flow

from walkaway.flows.audit_flow import audit_steps
from walkaway.flows.ingest_flow import ingest_flow
from walkaway.tasks import fit_tasks, result_tasks
from walkaway.tasks.fan_out import batch_runner
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.probes.sample_counts import require_outcomes


@flow(name="fit", flow_run_name="fit {run_id}", task_runner=batch_runner(), persist_result=False)
def fit_flow(run_id: str, path: str) -> AuditResult:
    """The session's job comes from `prepare_fit`."""
    logs = ingest_flow("named")
    require_outcomes(logs)
    sampled, analysis = audit_steps(run_id, logs)
    result = result_tasks.write_report(run_id, logs, sampled, analysis)
    fit_tasks.write_simulator(result, path)
    return result
