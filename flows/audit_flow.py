"""The audit, step by step. A failed check stops it."""

from collections.abc import Sequence
from dataclasses import replace

from prefect import State, flow

from walkaway.engine.audit.audit_result import AuditResult
from walkaway.engine.audit.growth import Growth, limit_of, looks_of
from walkaway.engine.audit.summary import AuditParts
from walkaway.engine.batch_step import in_batches
from walkaway.engine.probes.label_steps import label_steps
from walkaway.engine.probes.real_turns import Drawn, free_turns
from walkaway.engine.probes.sample_counts import require_outcomes
from walkaway.engine.probes.simulation import simulation_step
from walkaway.engine.probes.whole_conversations import (
    CONVERSATIONS_A_BATCH,
    LABEL_FOR_FIT,
    LABEL_REAL_TURNS,
)
from walkaway.flows.ingest_flow import ingest_flow
from walkaway.flows.statistics_flow import statistics_flow
from walkaway.ingestion.loader import Scope
from walkaway.llm.budget import BudgetReached
from walkaway.simulators.fitting.cross_fit import CrossFit
from walkaway.stats.looks import Look
from walkaway.store.expectation_suites import SuiteResult
from walkaway.tasks import check_tasks, fit_tasks, probe_tasks, result_tasks, swap_tasks
from walkaway.tasks.fan_out import batch_runner, fan_out, fan_out_each
from walkaway.tasks.final_states import final_state
from walkaway.tasks.step import current_context


@flow(name="audit", task_runner=batch_runner(), persist_result=False)
def audit_flow() -> State[AuditResult]:
    """Called, it gives the result. The state is what the Prefect UI shows."""
    return final_state(result_tasks.write_report(audit_steps("named")))


def audit_steps(scope: Scope, is_swap: bool = False) -> AuditParts:
    """From files to figures. An audit of fixed size has one look, and a growing one looks until all is settled."""
    context = current_context()
    logs, load_checks = ingest_flow(scope)
    require_outcomes(logs)
    sizes: dict[Look, int] = {}  # of the looks that were completed
    parts = AuditParts(logs)
    for look in looks_of(context.job, logs):
        if parts.skips(look, context.settings):
            continue
        try:
            parts = look_steps(parts, look, is_swap)
        except BudgetReached:
            if not sizes:
                raise
            probe_tasks.shrink_sample(list(sizes)[-1])
            break
        sizes[look] = parts.sampled.buyers + parts.sampled.non_buyers
        if not parts.sampled.is_enough or not parts.unsettled(context.settings):
            break
    if context.settings.sample.conversations == "auto" and parts.sampled.is_enough:
        limit = limit_of(list(sizes)[-1], logs) if parts.unsettled(context.settings) else None
        parts = replace(parts, growth=Growth(list(sizes.values()), limit))
    return replace(parts, checks=[*load_checks, *parts.checks])


def look_steps(before: AuditParts, look: Look, is_swap: bool) -> AuditParts:
    """Grow the sample, and measure the unsettled simulators. With too little data, no model is called."""
    names, buyer_share = before.unsettled(current_context().settings), before.logs.buyer_share
    sampled = probe_tasks.choose_probes(look)
    checks = [check_tasks.check_truncation(of_sample=True), check_tasks.check_probes()]
    batches = probe_tasks.prepare_models(names[-1])
    fits, drawn = before.fits, before.drawn
    if sampled.is_enough:
        fits, fit_checks = fitting_steps(earlier=fits)
        drawn = real_turn_steps(drawn, fits, before.analysis.real_turns_wanted)
        checks += [*fit_checks, *model_steps(batches, names, fits)]
        result_tasks.predict(drawn, buyer_share)
    analysis, last_checks = statistics_flow(buyer_share, sampled.is_enough, names, look)
    parts = AuditParts(
        before.logs, sampled, before.analysis.updated(analysis), checks + last_checks, fits, drawn
    )
    return swap_tasks.compare(parts, look, None) if is_swap and sampled.is_enough else parts


def model_steps(
    batches: list[Sequence[str]], names: Sequence[str], fits: CrossFit | None, candidate: str | None = None
) -> list[SuiteResult]:
    """Simulate and label. In a swap on an earlier run's probes, only the candidate has yet to answer."""
    fan_out_each([simulation_step(name, fits) for name in ([candidate] if candidate else names)], batches)
    check = check_tasks.check_simulation(names)
    for step in label_steps(current_context().settings, candidate):
        fan_out(step, batches)
    return [check, check_tasks.check_labels()]


def fitting_steps(
    fit_id: str | None = None, earlier: CrossFit | None = None
) -> tuple[CrossFit | None, list[SuiteResult]]:
    """A swap names its baseline's fit, and a later look goes on with the `earlier` one."""
    if not current_context().settings.has_fitted_simulator:
        return None, []
    if earlier:
        fits = fit_tasks.extend_fits(earlier)
    else:
        conversations, is_labelled = fit_tasks.choose_training_set(fit_id)
        if not is_labelled:
            conversations = fan_out(LABEL_FOR_FIT, in_batches(conversations, CONVERSATIONS_A_BATCH))
        fits = fit_tasks.fit_simulators(conversations)
    return fits, [fit_tasks.check_fits(fits)]


def real_turn_steps(drawn: Drawn, fits: CrossFit | None, wanted: int) -> Drawn:
    """The largest random draw of whole conversations that is labelled already, or is worth labelling."""
    context = current_context()
    # A night's fit may be an earlier window's.
    if not drawn.conversations and fits and not context.job.is_nightly:
        drawn = Drawn(fits.conversations)
    turns = min(max(wanted, free_turns(context)), context.settings.sample.max_real_turns)
    more = probe_tasks.choose_real_turns(turns, len(drawn.conversations)) if turns else []
    return Drawn(fan_out(LABEL_REAL_TURNS, in_batches(more, CONVERSATIONS_A_BATCH))) if more else drawn
