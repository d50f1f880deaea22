"""One night: take what is new, audit the rolling window, and compare it with earlier nights."""

from dataclasses import replace

from prefect import State, flow
from prefect.states import Completed

from walkaway.flows.audit_flow import audit_steps
from walkaway.tasks import result_tasks
from walkaway.tasks.fan_out import batch_runner
from walkaway.workflows.audit.audit_result import AuditResult


@flow(name="nightly", task_runner=batch_runner(), persist_result=False)
def nightly_flow() -> State[AuditResult]:
    """Called, it gives the result. The state's name is what the Prefect UI shows."""
    parts = audit_steps("gather")
    review = result_tasks.review_night(parts.analysis.simulators if parts.sampled.is_enough else {})
    result = result_tasks.write_report(replace(parts, nightly=review))
    if review.alerts:
        return Completed(
            name="Alerted", message=" ".join(alert.message for alert in review.alerts), data=result
        )
    if result.too_little_data:
        return Completed(name="Skipped", message=result.too_little_data, data=result)
    return Completed(data=result)
