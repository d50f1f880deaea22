"""Put a run's result together, write its report, and record it."""

from dataclasses import replace

from walkaway.core.serialization import as_json
from walkaway.ingestion.counts import IngestResult
from walkaway.llm.usage import CallCounts
from walkaway.report.page import REPORT_FILE, write_report
from walkaway.store.database import Store
from walkaway.store.run_files import run_folder
from walkaway.store.run_records import end_run, read_provenance
from walkaway.store.snapshot import refresh_snapshot
from walkaway.workflows.audit.analysis import Analysis
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.audit.examples import choose_examples, save_examples
from walkaway.workflows.audit.findings import (
    describe_exaggeration,
    describe_fit,
    describe_losses,
    describe_stand_ins,
)
from walkaway.workflows.audit.night_result import NightReview
from walkaway.workflows.audit.perceiver_checks import measure_instrument
from walkaway.workflows.audit.perceiver_notes import instrument_notes
from walkaway.workflows.context import RunContext
from walkaway.workflows.probes.readings import MAIN
from walkaway.workflows.probes.sample_counts import Sampled, what_is_missing


def publish_audit(
    context: RunContext,
    store: Store,
    run_id: str,
    logs: IngestResult,
    sampled: Sampled,
    analysis: Analysis,
    nightly: NightReview | None = None,
) -> AuditResult:
    folder = run_folder(context.job.workspace, run_id)
    provenance = read_provenance(store, run_id)
    usage = list(context.dispatcher.usages.values())
    notes = [
        *describe_stand_ins(provenance),
        *(note for name, result in analysis.simulators.items() for note in describe_losses(name, result)),
        *describe_fit(provenance),
        *(
            note
            for name, result in analysis.simulators.items()
            for note in describe_exaggeration(name, result)
        ),
        *(nightly.notes if nightly else ()),
        *logs.notes,
        *sampled.notes,
        *context.dispatcher.notes(),
    ]
    result = AuditResult(
        **vars(replace(logs, notes=notes)),
        run_id=run_id,
        status="skipped" if nightly and not sampled.is_enough else "finished",
        nightly=nightly,
        swap=analysis.swap,
        input_notes=logs.notes,
        report=str(folder / REPORT_FILE),
        calls=CallCounts.of(usage),
        simulators=analysis.simulators,
        comparisons=analysis.comparisons,
        sample=sampled,
        too_little_data=what_is_missing(sampled, logs),
        usage=usage,
        checks=context.checks,
        provenance=provenance,
        instrument=measure_instrument(store, run_id, provenance, context.settings.sample.seed),
    )
    if not result.too_little_data:
        result = replace(result, notes=[*notes, *instrument_notes(result)])
    if context.settings.report.conversation_text:
        pairs = store.frame("results/pairs", run_id=run_id, reading=MAIN)
        save_examples(folder, choose_examples(pairs, context.settings.sample.seed))
    write_report(folder, result)
    end_run(store, context.job.workspace, run_id, result.status, as_json(result))
    refresh_snapshot(store, context.job, context.progress)
    return result
