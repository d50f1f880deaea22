"""Audit one fitted simulator, cross-fitted, and then write it to a file."""

from prefect import flow

from walkaway.flows.audit import audit_steps
from walkaway.flows.fan_out import batch_runner
from walkaway.flows.ingest import ingest_flow
from walkaway.probes.sampled import require_outcomes
from walkaway.results import AuditResult
from walkaway.tasks import fitting, results


@flow(name="fit", flow_run_name="fit {run_id}", task_runner=batch_runner(), persist_result=False)
def fit_flow(run_id: str, path: str) -> AuditResult:
    """The session's job comes from `prepare_fit`."""
    logs = ingest_flow("named")
    require_outcomes(logs)
    sampled, analysis = audit_steps(run_id, logs)
    result = results.write_report(run_id, logs, sampled, analysis)
    fitting.write_simulator(result, path)
    return result
