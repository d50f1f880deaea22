"""The tasks that only a swap has."""

from dataclasses import replace

from walkaway.commands.swap.backbone_comparison import compare_backbones
from walkaway.commands.swap.baseline import Baseline, pin_baseline
from walkaway.commands.swap.swap_job import grows_its_own_sample
from walkaway.engine.audit.frames import Evidence
from walkaway.engine.audit.summary import AuditParts
from walkaway.engine.context import RunContext
from walkaway.stats.looks import Look
from walkaway.tasks.step import announce, step


@step("pin the probes and real labels")
def pin_probes(context: RunContext) -> Baseline | None:
    if baseline := pin_baseline(context):
        announce(f"Using the {baseline.sampled.probes:,} probes of run {baseline.run_id}.")
    elif not grows_its_own_sample(context.settings):
        announce("No audit or night has finished here, so both backbones are audited on fresh probes.")
    return baseline


@step("compare the backbones")
def compare(context: RunContext, parts: AuditParts, look: Look, baseline_run_id: str | None) -> AuditParts:
    settings = context.settings
    evidence = Evidence.of_run(context, context.run_id, parts.logs.buyer_share, settings.sample.seed)
    return replace(parts, swap=compare_backbones(evidence, settings, parts.analysis, look, baseline_run_id))
