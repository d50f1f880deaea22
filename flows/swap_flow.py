"""Try a candidate backbone on the current probes, beside the one in use."""

from prefect import flow

from walkaway.flows.audit_flow import audit_steps
from walkaway.flows.fitting import fitting_steps
from walkaway.flows.ingest_flow import ingest_flow
from walkaway.flows.statistics_flow import statistics_flow
from walkaway.tasks import call_tasks, check_tasks, probe_tasks, result_tasks, swap_tasks
from walkaway.tasks.fan_out import batch_runner, fan_out
from walkaway.workflows.audit.analysis import Analysis
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.context import current_context
from walkaway.workflows.probes.sample_counts import require_outcomes


@flow(name="swap", flow_run_name="swap to {model} {run_id}", task_runner=batch_runner(), persist_result=False)
def swap_flow(run_id: str, model: str, simulator: str | None) -> AuditResult:
    """The session's job comes from `prepare_swap(job, model, simulator)`, which names the two simulators."""
    incumbent, candidate = current_context().settings.simulators
    if baseline := swap_tasks.pin_probes(run_id, incumbent):
        logs, sampled = baseline.logs, baseline.sampled
        analysis = _candidate_steps(run_id, candidate, logs.buyer_share, baseline.fit_id)
    else:
        logs = ingest_flow("named")
        require_outcomes(logs)
        sampled, analysis = audit_steps(run_id, logs)

    if sampled.is_enough:
        analysis = swap_tasks.compare(
            run_id, logs.buyer_share, analysis, baseline.run_id if baseline else None
        )
    return result_tasks.write_report(run_id, logs, sampled, analysis)


def _candidate_steps(run_id: str, candidate: str, buyer_share: float | None, fit_id: str | None) -> Analysis:
    batches = probe_tasks.prepare_models(run_id)
    fitting_steps(run_id, fit_id)
    fan_out(call_tasks.simulate_batch, f"simulate {candidate}", run_id, batches, candidate)
    check_tasks.check_simulation(run_id)
    fan_out(swap_tasks.perceive_batch, "perceive", run_id, batches, candidate)
    check_tasks.check_labels(run_id)
    return statistics_flow(run_id, buyer_share, True)
