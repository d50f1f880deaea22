"""The tasks that only a swap has."""

from dataclasses import replace
from functools import partial
from typing import Any

from prefect import State

from walkaway.analysis import Analysis
from walkaway.probes.readings import MAIN
from walkaway.swap.baseline import Baseline, pin_baseline, take_baseline
from walkaway.swap.comparing import compare_backbones
from walkaway.swap.perceiving import perceive_candidate
from walkaway.tasks.calls import batch_state
from walkaway.tasks.step import announce, step, working


@step("pin the probes and real labels")
def pin_probes(run_id: str, incumbent: str) -> Baseline | None:
    with working() as (session, store):
        baseline = take_baseline(session, store)
        if baseline is None:
            announce("No audit or night has finished here, so both backbones are audited on fresh probes.")
            return None
        pin_baseline(store, run_id, baseline, incumbent)
    announce(f"Using the {baseline.sampled.probes:,} probes of run {baseline.run_id}.")
    return baseline


@step("perceive the candidate", run_name="{title}, batch {number}")
def perceive_batch(run_id: str, probe_ids: list[str], title: str, number: int, candidate: str) -> State[Any]:
    with working() as (session, store):
        on_done = partial(session.progress.advance, title)
        return batch_state(perceive_candidate(session, store, run_id, candidate, probe_ids, on_done))


@step("compare the backbones")
def compare(run_id: str, buyer_share: float | None, analysis: Analysis, baseline: str | None) -> Analysis:
    with working() as (session, store):
        pairs = store.frame("results/pairs", run_id=run_id, reading=MAIN)
    return replace(analysis, swap=compare_backbones(pairs, session.settings, buyer_share, analysis, baseline))
