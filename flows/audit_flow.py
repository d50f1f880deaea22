"""The audit, step by step. A failed check stops it."""

from collections.abc import Sequence

from prefect import flow

from walkaway.flows.ingest_flow import ingest_flow
from walkaway.flows.statistics_flow import statistics_flow
from walkaway.ingestion.loader import Scope
from walkaway.simulators.fitting.cross_fit import CrossFit
from walkaway.store.expectation_suites import SuiteResult
from walkaway.tasks import check_tasks, fit_tasks, probe_tasks, result_tasks
from walkaway.tasks.fan_out import batch_runner, fan_out
from walkaway.tasks.step import current_context
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.audit.summary import AuditParts
from walkaway.workflows.batch_step import in_batches
from walkaway.workflows.fit.training_set import CONVERSATIONS_A_BATCH, LABEL_FOR_FIT
from walkaway.workflows.probes.label_steps import label_steps
from walkaway.workflows.probes.sample_counts import require_outcomes
from walkaway.workflows.probes.simulation import simulation_step


@flow(name="audit", task_runner=batch_runner(), persist_result=False)
def audit_flow() -> AuditResult:
    return result_tasks.write_report(audit_steps("named"))


def audit_steps(scope: Scope) -> AuditParts:
    """From files to figures. With too little data, no model is called."""
    logs, checks = ingest_flow(scope)
    require_outcomes(logs)
    sampled = probe_tasks.choose_probes()
    checks = [*checks, check_tasks.check_truncation(of_sample=True), check_tasks.check_probes()]
    batches = probe_tasks.prepare_models()
    fits, model_checks = model_steps(batches) if sampled.is_enough else (None, [])
    analysis, last_checks = statistics_flow(logs.buyer_share, sampled.is_enough)
    return AuditParts(logs, sampled, analysis, [*checks, *model_checks, *last_checks], fits)


def model_steps(
    batches: list[Sequence[str]], fit_id: str | None = None, candidate: str | None = None
) -> tuple[CrossFit | None, list[SuiteResult]]:
    """Fit, simulate and label. A swap on an earlier run's probes names that run's fit, and its candidate."""
    settings = current_context().settings
    fits, checks = fitting_steps(fit_id)
    for name in [candidate] if candidate else settings.simulators:
        fan_out(simulation_step(name, fits), batches)
    checks.append(check_tasks.check_simulation())
    for step in label_steps(settings, candidate):
        fan_out(step, batches)
    return fits, [*checks, check_tasks.check_labels()]


def fitting_steps(fit_id: str | None = None) -> tuple[CrossFit | None, list[SuiteResult]]:
    if not current_context().settings.has_fitted_simulator:
        return None, []
    conversations, is_labelled = fit_tasks.choose_training_set(fit_id)
    if not is_labelled:
        conversations = fan_out(LABEL_FOR_FIT, in_batches(conversations, CONVERSATIONS_A_BATCH))
    fits = fit_tasks.fit_simulators(conversations)
    return fits, [fit_tasks.check_fits(fits)]
