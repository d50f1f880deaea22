"""Put a run's result together, write its report, and record it."""

from dataclasses import replace

from walkaway.analysis import Analysis
from walkaway.instrument import measure_instrument
from walkaway.logs.accounting import IngestResult
from walkaway.models.usage import CallCounts
from walkaway.nights.review import NightReview
from walkaway.probes.readings import MAIN
from walkaway.probes.sampled import Sampled, what_is_missing
from walkaway.report.exaggeration import describe_exaggeration
from walkaway.report.examples import choose_examples, save_examples
from walkaway.report.gating import describe_fit
from walkaway.report.instrument import instrument_notes
from walkaway.report.page import REPORT_FILE, write_report
from walkaway.report.wording import describe_losses, describe_stand_ins
from walkaway.results import AuditResult, as_json
from walkaway.session import Session
from walkaway.snapshot.publishing import refresh_snapshot
from walkaway.store.database import Store
from walkaway.store.published import run_folder
from walkaway.store.runs import end_run, read_provenance


def publish_audit(
    session: Session,
    store: Store,
    run_id: str,
    logs: IngestResult,
    sampled: Sampled,
    analysis: Analysis,
    nightly: NightReview | None = None,
) -> AuditResult:
    folder = run_folder(session.job.workspace, run_id)
    provenance = read_provenance(store, run_id)
    usage = list(session.dispatcher.usages.values())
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
        *session.dispatcher.notes(),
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
        checks=session.checks,
        provenance=provenance,
        instrument=measure_instrument(store, run_id, provenance, session.settings.sample.seed),
    )
    if not result.too_little_data:
        result = replace(result, notes=[*notes, *instrument_notes(result)])
    if session.settings.report.conversation_text:
        pairs = store.frame("results/pairs", run_id=run_id, reading=MAIN)
        save_examples(folder, choose_examples(pairs, session.settings.sample.seed))
    write_report(folder, result)
    end_run(store, session.job.workspace, run_id, result.status, as_json(result))
    refresh_snapshot(store, session.job, session.progress)
    return result
