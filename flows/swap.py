"""Try a candidate backbone on the current probes, beside the one in use."""

from prefect import flow

from walkaway.analysis import Analysis
from walkaway.flows.audit import audit_steps
from walkaway.flows.fan_out import batch_runner, fan_out
from walkaway.flows.fitting import fitting_steps
from walkaway.flows.ingest import ingest_flow
from walkaway.flows.statistics import statistics_flow
from walkaway.probes.sampled import require_outcomes
from walkaway.results import AuditResult
from walkaway.session import current_session
from walkaway.tasks import calls, checks, probes, results, swap


@flow(name="swap", flow_run_name="swap to {model} {run_id}", task_runner=batch_runner(), persist_result=False)
def swap_flow(run_id: str, model: str, simulator: str | None) -> AuditResult:
    """The session's job comes from `prepare_swap(job, model, simulator)`, which names the two simulators."""
    incumbent, candidate = current_session().settings.simulators
    if baseline := swap.pin_probes(run_id, incumbent):
        logs, sampled = baseline.logs, baseline.sampled
        analysis = _candidate_steps(run_id, candidate, logs.buyer_share, baseline.fit_id)
    else:
        logs = ingest_flow("named")
        require_outcomes(logs)
        sampled, analysis = audit_steps(run_id, logs)

    if sampled.is_enough:
        analysis = swap.compare(run_id, logs.buyer_share, analysis, baseline.run_id if baseline else None)
    return results.write_report(run_id, logs, sampled, analysis)


def _candidate_steps(run_id: str, candidate: str, buyer_share: float | None, fit_id: str | None) -> Analysis:
    batches = probes.prepare_models(run_id)
    fitting_steps(run_id, fit_id)
    fan_out(calls.simulate_batch, f"simulate {candidate}", run_id, batches, candidate)
    checks.check_simulation(run_id)
    fan_out(swap.perceive_batch, "perceive", run_id, batches, candidate)
    checks.check_labels(run_id)
    return statistics_flow(run_id, buyer_share, True)
