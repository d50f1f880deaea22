"""The tasks that only a swap has."""

from dataclasses import replace

from walkaway.tasks.step import announce, step
from walkaway.workflows.audit.summary import AuditParts
from walkaway.workflows.context import RunContext
from walkaway.workflows.probes.readings import MAIN
from walkaway.workflows.swap.backbone_comparison import compare_backbones
from walkaway.workflows.swap.baseline import Baseline, pin_baseline


@step("pin the probes and real labels")
def pin_probes(context: RunContext) -> Baseline | None:
    if baseline := pin_baseline(context):
        announce(f"Using the {baseline.sampled.probes:,} probes of run {baseline.run_id}.")
    else:
        announce("No audit or night has finished here, so both backbones are audited on fresh probes.")
    return baseline


@step("compare the backbones")
def compare(context: RunContext, parts: AuditParts, baseline_run_id: str | None) -> AuditParts:
    pairs = context.store.frame("results/pairs", run_id=context.run_id, reading=MAIN)
    swap = compare_backbones(pairs, context.settings, parts.logs.buyer_share, parts.analysis, baseline_run_id)
    return replace(parts, swap=swap)
