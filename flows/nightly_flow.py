"""One night: take what is new, audit the rolling window, and compare it with earlier nights."""

from dataclasses import replace

from prefect import State, flow

from walkaway.engine.audit.audit_result import AuditResult
from walkaway.flows.audit_flow import audit_steps
from walkaway.tasks import result_tasks
from walkaway.tasks.fan_out import batch_runner
from walkaway.tasks.final_states import final_state


@flow(name="nightly", task_runner=batch_runner(), persist_result=False)
def nightly_flow() -> State[AuditResult]:
    parts = audit_steps("gather")
    review = result_tasks.review_night(parts.analysis.simulators if parts.sampled.is_enough else {})
    return final_state(result_tasks.write_report(replace(parts, nightly=review)))
