"""Take a run's own steps in a copy of the store, with a dispatcher that only counts calls."""

from dataclasses import replace
from statistics import fmean

from walkaway.commands.swap.baseline import pin_baseline
from walkaway.core.job import Job
from walkaway.core.progress import Progress
from walkaway.engine.audit.growth import looks_of
from walkaway.engine.context import RunContext
from walkaway.engine.dry_run.call_counter import CallCounter
from walkaway.engine.dry_run.estimates import estimate
from walkaway.engine.dry_run.plan import FirstLook, Plan
from walkaway.engine.erasure import erase_what_is_due
from walkaway.engine.fit_steps import choose_training_set
from walkaway.engine.participants import build_participants
from walkaway.engine.probes.label_steps import label_steps
from walkaway.engine.probes.real_turns import draw_real_turns, free_turns
from walkaway.engine.probes.sample_counts import require_outcomes
from walkaway.engine.probes.sampler import choose_probes, probe_batches
from walkaway.engine.probes.simulation import simulation_step
from walkaway.engine.probes.whole_conversations import LABEL_FOR_FIT, LABEL_REAL_TURNS
from walkaway.ingestion.counts import IngestResult, account
from walkaway.ingestion.loader import load_inputs
from walkaway.ingestion.misreading import reading_warnings
from walkaway.ingestion.truncation import truncate, verify_marker
from walkaway.llm.batch_ledger import describe_open_batches
from walkaway.llm.dispatcher import open_dispatcher
from walkaway.llm.prices import likely_tokens
from walkaway.perceivers.taught_perceiver import load_teaching
from walkaway.simulators.fitting.cross_fit import CrossFit
from walkaway.simulators.fitting.stored_fits import cross_fit
from walkaway.store.data_checks import check_ingest, check_truncation
from walkaway.store.database import open_store
from walkaway.store.disk import explaining_full_disk
from walkaway.store.workspace import STORE_FILE, copy_of_workspace

_LABEL_KINDS = {"perceive": "label", "perceive again": "label again"}  # the rest go by their step's title
_GUESSED_STAGE = "engaging"


def dry_run(job: Job, progress: Progress, is_swap: bool = False) -> Plan:
    """For a swap, `job` comes from `prepare_swap`. It calls no model and needs no Prefect."""
    participants = build_participants(job.settings, needs_keys=False)
    verify_marker(job.settings.outcomes.marker)
    with (
        explaining_full_disk(),
        copy_of_workspace(job.workspace, progress.say) as copy,
        open_store(copy / STORE_FILE) as store,
        open_dispatcher(store, kind=CallCounter) as counter,
    ):
        assert isinstance(counter, CallCounter)
        load_teaching(store, participants.models)
        context = RunContext(
            replace(job, workspace=copy), store, counter, Progress(), participants, "dry-run"
        )
        first_look = None
        if is_swap and (baseline := pin_baseline(context)):
            context = replace(context, job=baseline.job)
            logs, sampled, candidate = baseline.logs, baseline.sampled, list(job.settings.simulators)[-1]
            _count_calls(context, counter, _fit(context, counter, baseline.fit_id), candidate)
        else:
            logs = _ingest(context)
            first, *later = looks_of(job, logs)
            sampled = choose_probes(context, first)
            if sampled.is_enough:
                fitted = _fit(context, counter, None)
                _count_calls(context, counter, fitted)
                _count_real_turns(context, counter, free_turns(context))
                if later:
                    first_look = FirstLook(sampled.buyers + sampled.non_buyers, counter.needed)
                    sampled = choose_probes(context, later[-1])
                    _count_calls(context, counter, fitted)
                    if not free_turns(context):
                        _count_real_turns(context, counter, job.settings.sample.max_real_turns)
        plan = estimate(job, logs, sampled, counter.counts)
        return replace(plan, first_look=first_look, notes=[*plan.notes, *describe_open_batches(store)])


def _ingest(context: RunContext) -> IngestResult:
    store, job = context.store, context.job
    load = load_inputs(store, job, "gather" if job.is_nightly else "named")
    check_ingest(store)
    if aged := erase_what_is_due(store, job):
        load.notes.append(
            f"The real run would erase {aged:,} conversations that are past the retention period."
        )
    truncate(store, job)
    check_truncation(store, job.settings)
    logs = account(store, job)
    require_outcomes(logs)
    return replace(logs, notes=[*reading_warnings(store), *load.notes, *logs.notes])


def _count_real_turns(context: RunContext, counter: CallCounter, turns: int) -> None:
    if turns:
        counter.begin({"label": LABEL_REAL_TURNS.title})
        LABEL_REAL_TURNS.run(context, draw_real_turns(context, turns))


def _count_calls(
    context: RunContext,
    counter: CallCounter,
    fitted: tuple[CrossFit | None, bool],
    candidate: str | None = None,
) -> None:
    settings, (fits, is_fit_guessed) = context.settings, fitted
    batches = probe_batches(context, list(settings.simulators)[-1])
    fits = fits and cross_fit(context.store, context.run_id, fits)
    query = "select real_text from run_probes join probes using (probe_id) where run_id = ?"
    real_texts = [text for (text,) in context.store.execute(query, context.run_id).fetchall() if text]
    turn_tokens = round(fmean(map(likely_tokens, real_texts or [""])))
    for name in [candidate] if candidate else settings.simulators:
        step, is_guess = simulation_step(name, fits), is_fit_guessed and settings.simulators[name].is_fitted
        counter.begin({"turn": step.title}, turn_tokens, is_guess)
        for batch in batches:
            step.run(context, batch)
        context.store.run("probes/stand_in_turns", run_id=context.run_id, simulator=name, is_guess=is_guess)
    for label_step in label_steps(settings, candidate):
        counter.begin({"label": _LABEL_KINDS.get(label_step.title, label_step.title)})
        for batch in batches:
            label_step.run(context, batch)


def _fit(context: RunContext, counter: CallCounter, fit_id: str | None) -> tuple[CrossFit | None, bool]:
    """Stages that the cache lacks are guessed, which is enough to count the calls that follow."""
    if not context.settings.has_fitted_simulator:
        return None, False
    conversations, is_labelled = choose_training_set(context, fit_id)
    missing = 0
    if not is_labelled:
        counter.begin({"label": LABEL_FOR_FIT.title})
        conversations, missing = LABEL_FOR_FIT.run(context, conversations)
    if missing:
        conversations = [
            replace(conversation, stages=tuple(stage or _GUESSED_STAGE for stage in conversation.stages))
            for conversation in conversations
        ]
    # Embeddings would not make guessed stages any truer.
    return CrossFit(conversations, {}, None if missing else context.participants.embeddings), bool(missing)
