"""The tasks that only a swap has."""

from dataclasses import replace
from functools import partial
from typing import Any

from prefect import State

from walkaway.tasks.call_tasks import batch_state
from walkaway.tasks.step import announce, step, working
from walkaway.workflows.audit.analysis import Analysis
from walkaway.workflows.probes.readings import MAIN
from walkaway.workflows.swap.backbone_comparison import compare_backbones
from walkaway.workflows.swap.baseline import Baseline, pin_baseline, take_baseline
from walkaway.workflows.swap.candidate_labels import perceive_candidate


@step("pin the probes and real labels")
def pin_probes(run_id: str, incumbent: str) -> Baseline | None:
    with working() as (context, store):
        baseline = take_baseline(context, store)
        if baseline is None:
            announce("No audit or night has finished here, so both backbones are audited on fresh probes.")
            return None
        pin_baseline(store, run_id, baseline, incumbent)
    announce(f"Using the {baseline.sampled.probes:,} probes of run {baseline.run_id}.")
    return baseline


@step("perceive the candidate", run_name="{title}, batch {number}")
def perceive_batch(run_id: str, probe_ids: list[str], title: str, number: int, candidate: str) -> State[Any]:
    with working() as (context, store):
        on_done = partial(context.progress.advance, title)
        return batch_state(perceive_candidate(context, store, run_id, candidate, probe_ids, on_done))


@step("compare the backbones")
def compare(run_id: str, buyer_share: float | None, analysis: Analysis, baseline: str | None) -> Analysis:
    with working() as (context, store):
        pairs = store.frame("results/pairs", run_id=run_id, reading=MAIN)
    return replace(analysis, swap=compare_backbones(pairs, context.settings, buyer_share, analysis, baseline))
