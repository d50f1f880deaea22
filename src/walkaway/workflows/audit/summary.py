"""Put an audit's result together from what its steps returned."""

from dataclasses import dataclass, replace

from walkaway.ingestion.counts import IngestResult
from walkaway.llm.usage import CallCounts
from walkaway.simulators.fitting.cross_fit import CrossFit
from walkaway.store.expectation_suites import SuiteResult
from walkaway.store.run_files import report_path
from walkaway.store.run_records import read_provenance
from walkaway.workflows.audit.analysis import Analysis
from walkaway.workflows.audit.audit_result import AuditResult, Swap
from walkaway.workflows.audit.findings import (
    describe_exaggeration,
    describe_fit,
    describe_losses,
    describe_stand_ins,
    describe_untested_languages,
)
from walkaway.workflows.audit.night_result import NightReview
from walkaway.workflows.audit.perceiver_checks import measure_instrument
from walkaway.workflows.audit.perceiver_notes import instrument_notes
from walkaway.workflows.context import RunContext
from walkaway.workflows.probes.sample_counts import Sampled, what_is_missing


@dataclass(frozen=True)
class AuditParts:
    logs: IngestResult
    sampled: Sampled
    analysis: Analysis
    checks: list[SuiteResult]
    fits: CrossFit | None = None
    nightly: NightReview | None = None
    swap: Swap | None = None


def summarise_audit(context: RunContext, parts: AuditParts) -> AuditResult:
    store, run_id = context.store, context.run_id
    logs, sampled, analysis, nightly = parts.logs, parts.sampled, parts.analysis, parts.nightly
    provenance = read_provenance(store, run_id)
    usage = list(context.dispatcher.usages.values())
    notes = [
        *describe_stand_ins(provenance),
        *describe_untested_languages(provenance, sampled.languages),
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
        swap=parts.swap,
        input_notes=logs.notes,
        report=report_path(context.job.workspace, run_id),
        calls=CallCounts.of(usage),
        simulators=analysis.simulators,
        comparisons=analysis.comparisons,
        sample=sampled,
        too_little_data=what_is_missing(sampled, logs),
        usage=usage,
        checks=parts.checks,
        provenance=provenance,
        instrument=measure_instrument(
            store, run_id, provenance, logs.buyer_share, context.settings.sample.seed
        ),
    )
    return result if result.too_little_data else replace(result, notes=[*notes, *instrument_notes(result)])
