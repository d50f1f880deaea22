"""One night: take what is new, audit the rolling window, and compare it with earlier nights."""

from prefect import State, flow
from prefect.states import Completed

from walkaway.flows.audit_flow import audit_steps
from walkaway.flows.ingest_flow import ingest_flow
from walkaway.tasks import nightly_tasks, result_tasks
from walkaway.tasks.fan_out import batch_runner
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.probes.sample_counts import require_outcomes


@flow(name="nightly", flow_run_name="nightly {run_id}", task_runner=batch_runner(), persist_result=False)
def nightly_flow(run_id: str) -> State[AuditResult]:
    """Called, it gives the result. The state's name is what the Prefect UI shows."""
    logs = ingest_flow("gather")
    require_outcomes(logs)
    sampled, analysis = audit_steps(run_id, logs)
    review = nightly_tasks.review_night(run_id, analysis.simulators if sampled.is_enough else {})
    result = result_tasks.write_report(run_id, logs, sampled, analysis, review)

    if review.alerts:
        return Completed(
            name="Alerted", message=" ".join(alert.message for alert in review.alerts), data=result
        )
    if result.too_little_data:
        return Completed(name="Skipped", message=result.too_little_data, data=result)
    return Completed(data=result)
