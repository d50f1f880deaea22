"""The audit, step by step. A failed check stops it."""

from prefect import flow

from walkaway.analysis import Analysis
from walkaway.flows.fan_out import batch_runner, fan_out
from walkaway.flows.fitting import fitting_steps
from walkaway.flows.ingest import ingest_flow
from walkaway.flows.statistics import statistics_flow
from walkaway.logs.accounting import IngestResult
from walkaway.probes.sampled import Sampled, require_outcomes
from walkaway.results import AuditResult
from walkaway.session import current_session
from walkaway.tasks import calls, checks, probes, results


@flow(name="audit", flow_run_name="audit {run_id}", task_runner=batch_runner(), persist_result=False)
def audit_flow(run_id: str) -> AuditResult:
    logs = ingest_flow("named")
    require_outcomes(logs)
    sampled, analysis = audit_steps(run_id, logs)
    return results.write_report(run_id, logs, sampled, analysis)


def audit_steps(run_id: str, logs: IngestResult) -> tuple[Sampled, Analysis]:
    """From cut conversations to figures. With too little data, no model is called."""
    settings = current_session().settings
    sampled = probes.choose_probes(run_id)
    checks.check_truncation(run_id)
    checks.check_probes(run_id)
    batches = probes.prepare_models(run_id)

    if sampled.is_enough:
        fitting_steps(run_id)
        for name in settings.simulators:
            fan_out(calls.simulate_batch, f"simulate {name}", run_id, batches, name)
        checks.check_simulation(run_id)

        fan_out(calls.perceive_batch, "perceive", run_id, batches)
        if settings.second_perceiver:
            fan_out(calls.perceive_again_batch, "perceive again", run_id, batches)
        if settings.perceiver.look_ahead:
            fan_out(calls.look_ahead_batch, "look ahead", run_id, batches)
        checks.check_labels(run_id)

    return sampled, statistics_flow(run_id, logs.buyer_share, sampled.is_enough)
