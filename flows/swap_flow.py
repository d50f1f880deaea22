"""Try a candidate backbone on the current probes, beside the one in use."""

from dataclasses import replace

from prefect import State, flow

from walkaway.engine.audit.audit_result import AuditResult
from walkaway.engine.audit.summary import AuditParts
from walkaway.flows.audit_flow import audit_steps, fitting_steps, model_steps
from walkaway.flows.statistics_flow import statistics_flow
from walkaway.stats.looks import ONE_LOOK
from walkaway.tasks import probe_tasks, result_tasks, swap_tasks
from walkaway.tasks.fan_out import batch_runner
from walkaway.tasks.final_states import final_state
from walkaway.tasks.step import current_context, using


@flow(name="swap", task_runner=batch_runner(), persist_result=False)
def swap_flow() -> State[AuditResult]:
    """The run's job comes from `prepare_swap`, which leaves two simulators: the incumbent and the candidate."""
    baseline = swap_tasks.pin_probes()
    if baseline is None:
        return final_state(result_tasks.write_report(audit_steps("named", is_swap=True)))
    with using(replace(current_context(), job=baseline.job)) as context:
        _, candidate = names = list(context.settings.simulators)
        batches = probe_tasks.prepare_models(candidate)
        fits, checks = fitting_steps(baseline.fit_id)
        checks += model_steps(batches, names, fits, candidate)
        analysis, last_checks = statistics_flow(baseline.logs.buyer_share, True, names, ONE_LOOK)
        parts = AuditParts(baseline.logs, baseline.sampled, analysis, [*checks, *last_checks])
        return final_state(result_tasks.write_report(swap_tasks.compare(parts, ONE_LOOK, baseline.run_id)))
