"""The steps of a swap. Its job comes from `prepare_swap`, which leaves the incumbent and then the candidate."""

from dataclasses import replace
from functools import partial

from walkaway.commands.swap.backbone_comparison import compare_backbones
from walkaway.commands.swap.baseline import pin_baseline
from walkaway.commands.swap.swap_job import grows_its_own_sample
from walkaway.engine.audit.frames import Evidence
from walkaway.engine.audit.plan import audit_plan, simulate_and_label, statistics_plan
from walkaway.engine.audit.summary import AuditParts
from walkaway.engine.context import RunContext
from walkaway.engine.fit_steps import fitting_steps
from walkaway.engine.provenance import prepare_models
from walkaway.engine.runner import Runner
from walkaway.stats.looks import ONE_LOOK, Look


def swap_plan(run: Runner) -> AuditParts:
    baseline = run.step("pin the probes and real labels", pin_baseline)
    if baseline is None:
        if not grows_its_own_sample(run.context.settings):
            run.say("No audit or night has finished here, so both backbones are audited on fresh probes.")
        return audit_plan(run, partial(_compare, None))
    run.say(f"Using the {baseline.sampled.probes:,} probes of run {baseline.run_id}.")
    run.context = replace(run.context, job=baseline.job)
    names = list(baseline.job.settings.simulators)
    run.step("prepare models", prepare_models)
    fits, checks = fitting_steps(run, baseline.fit_id)
    checks += simulate_and_label(run, names, fits, candidate=names[-1])
    parts = AuditParts(baseline.logs, baseline.sampled, checks=checks)
    return run.subflow(
        "statistics", statistics_plan, parts, names, ONE_LOOK, partial(_compare, baseline.run_id)
    )


def _compare(baseline_run_id: str | None, context: RunContext, parts: AuditParts, look: Look) -> AuditParts:
    settings = context.settings
    evidence = Evidence.of_run(context, context.run_id, parts.logs.buyer_share, settings.sample.seed)
    return replace(parts, swap=compare_backbones(evidence, settings, parts.analysis, look, baseline_run_id))
