"""The audit, step by step. A failed check stops it."""

from prefect import flow

from walkaway.flows.fitting import fitting_steps
from walkaway.flows.ingest_flow import ingest_flow
from walkaway.flows.statistics_flow import statistics_flow
from walkaway.ingestion.counts import IngestResult
from walkaway.tasks import call_tasks, check_tasks, probe_tasks, result_tasks
from walkaway.tasks.fan_out import batch_runner, fan_out
from walkaway.workflows.audit.analysis import Analysis
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.context import current_context
from walkaway.workflows.probes.sample_counts import Sampled, require_outcomes


@flow(name="audit", flow_run_name="audit {run_id}", task_runner=batch_runner(), persist_result=False)
def audit_flow(run_id: str) -> AuditResult:
    logs = ingest_flow("named")
    require_outcomes(logs)
    sampled, analysis = audit_steps(run_id, logs)
    return result_tasks.write_report(run_id, logs, sampled, analysis)


def audit_steps(run_id: str, logs: IngestResult) -> tuple[Sampled, Analysis]:
    """From cut conversations to figures. With too little data, no model is called."""
    settings = current_context().settings
    sampled = probe_tasks.choose_probes(run_id)
    check_tasks.check_truncation(run_id)
    check_tasks.check_probes(run_id)
    batches = probe_tasks.prepare_models(run_id)

    if sampled.is_enough:
        fitting_steps(run_id)
        for name in settings.simulators:
            fan_out(call_tasks.simulate_batch, f"simulate {name}", run_id, batches, name)
        check_tasks.check_simulation(run_id)

        fan_out(call_tasks.perceive_batch, "perceive", run_id, batches)
        if settings.second_perceiver:
            fan_out(call_tasks.perceive_again_batch, "perceive again", run_id, batches)
        if settings.perceiver.look_ahead:
            fan_out(call_tasks.look_ahead_batch, "look ahead", run_id, batches)
        check_tasks.check_labels(run_id)

    return sampled, statistics_flow(run_id, logs.buyer_share, sampled.is_enough)
