"""What a run would ask and cost. It loads the logs, but calls no model, needs no Prefect and records no run."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from walkaway.core.errors import InputError
from walkaway.core.job import Job
from walkaway.core.progress import Progress
from walkaway.core.settings.spending import BudgetSettings
from walkaway.ingestion.counts import IngestResult, account
from walkaway.ingestion.loader import load_inputs
from walkaway.ingestion.truncation import truncate, verify_marker
from walkaway.llm.dialect import word
from walkaway.llm.endpoint import Endpoint
from walkaway.llm.function_model import FunctionModel
from walkaway.llm.usage import total_cost
from walkaway.store.data_checks import check_ingest, check_truncation
from walkaway.store.database import Store
from walkaway.store.run_files import published_audits
from walkaway.workflows.context import RunContext, open_context
from walkaway.workflows.dry_run.call_counter import Kind, Rehearsal
from walkaway.workflows.dry_run.plan import Plan, PlannedCalls, PlannedKind
from walkaway.workflows.dry_run.widths import expected_widths
from walkaway.workflows.erasure import erase_what_is_due
from walkaway.workflows.participants import build_participants
from walkaway.workflows.probes.sample_counts import (
    Sampled,
    require_known_languages,
    require_outcomes,
    what_is_missing,
)
from walkaway.workflows.probes.sampler import choose_probes
from walkaway.workflows.swap.baseline import take_baseline

_DRAFT = "dry-run"  # stands for a run's id while the probes are chosen


def dry_run(job: Job, progress: Progress, is_swap: bool = False) -> Plan:
    """For a swap, `job` comes from `prepare_swap`."""
    cast = build_participants(job.settings, needs_keys=False)
    verify_marker(job.settings.outcomes.marker)
    with open_context(job, "--dry-run", progress) as context:
        context.cast, store = cast, context.store
        if is_swap and (baseline := take_baseline(context, store)):
            rehearsal = Rehearsal(context, only=list(cast.simulators)[-1])
            rehearsal.go_through(baseline.run_id, baseline.fit_id)
            return _plan(job, baseline.logs, baseline.sampled, rehearsal.kinds)

        logs = _ingest(context)
        require_outcomes(logs)
        _discard_draft(store)  # a dry run that was killed leaves one
        try:
            sampled = choose_probes(store, job, _DRAFT)
            for section, perceiver in cast.perceivers.items():
                require_known_languages(sampled.languages, perceiver.languages, section)
            rehearsal = Rehearsal(context)
            if sampled.is_enough:
                rehearsal.go_through(_DRAFT)
        finally:
            _discard_draft(store)
        return _plan(job, logs, sampled, rehearsal.kinds)


def _ingest(context: RunContext) -> IngestResult:
    store, job = context.store, context.job
    load = load_inputs(store, job, "gather" if job.is_nightly else "named")
    check_ingest(store)
    erase_what_is_due(store, job)
    truncate(store, job)
    check_truncation(store, job.settings)
    logs = account(store, job)
    return replace(logs, notes=[*logs.notes, *load.notes])


def _discard_draft(store: Store) -> None:
    with store.transaction():
        store.run("probes/discard", run_id=_DRAFT)


def _plan(job: Job, logs: IngestResult, sampled: Sampled, kinds: dict[str, Kind]) -> Plan:
    ordered = sorted(kinds.items(), key=lambda item: (not item[0].startswith("simulate"), item[0]))
    billed = [kind for kind in kinds.values() if isinstance(kind.model, Endpoint)]
    cost = total_cost(_cost(kind, kind.completion_tokens) for kind in billed)
    widths = None
    if sampled.is_enough:
        results = [run["result"] for run in published_audits(job.workspace) if run["result"]]
        widths = expected_widths(sampled.non_buyers, sampled.buyers, logs.buyer_share or 0, results)
    notes = [*logs.notes, *sampled.notes, *_warnings(job, list(kinds.values()), cost)]
    return Plan(
        **vars(replace(logs, notes=notes)),
        sample=sampled,
        too_little_data=what_is_missing(sampled, logs),
        calls=PlannedCalls(sum(k.needed for k in kinds.values()), sum(k.cached for k in kinds.values())),
        kinds=[
            PlannedKind(
                name,
                kind.model.description,
                kind.needed,
                kind.cached,
                kind.prompt_tokens,
                kind.completion_tokens,
                _cost(kind, kind.completion_tokens),
                _rendered(kind),
            )
            for name, kind in ordered
        ],
        estimated_cost=cost,
        estimated_cost_at_max_tokens=total_cost(_cost(kind, kind.most_completion_tokens) for kind in billed),
        expected_intervals=widths,
    )


def _cost(kind: Kind, completion_tokens: int) -> float | None:
    prices = kind.model.prices if isinstance(kind.model, Endpoint) else None
    return prices.of(kind.prompt_tokens, completion_tokens) if prices else None


def _rendered(kind: Kind) -> dict[str, Any]:
    model = kind.model
    body, _ = word(kind.example, model.name if isinstance(model, Endpoint) else model.description, set())
    return body if kind.example.profile is None else {**body, "profile": kind.example.profile}


def _warnings(job: Job, kinds: Sequence[Kind], cost: float | None) -> list[str]:
    """What would stop the real run."""
    notes = [
        f"The run would probably stop at [budget] {cap}, and need further runs to finish."
        for cap in _caps_passed(job.settings.budget, kinds, cost)
    ]
    notes += [
        f"{name} may take up to {simulator.tries} tries a turn. Only those already known to be needed are counted."
        for name, simulator in job.settings.simulators.items()
        if simulator.is_checked
    ]
    try:
        build_participants(job.settings)
    except InputError as error:
        notes.append(f"Before the real run: {error}")
    return notes


def _caps_passed(caps: BudgetSettings, kinds: Sequence[Kind], cost: float | None) -> list[str]:
    calls = sum(kind.needed for kind in kinds if isinstance(kind.model, Endpoint | FunctionModel))
    needs = (("max_calls", caps.max_calls, calls), ("max_cost", caps.max_cost, cost or 0))
    return [f"{name} = {cap}" for name, cap, need in needs if cap is not None and need > cap]
