"""The sections of an audit's result, which a night, a swap and a fit share."""

from walkaway.engine.audit.audit_result import AuditResult
from walkaway.ingestion.counts import IngestResult
from walkaway.report.layout import CONTENTS, Layout, Section
from walkaway.report.sections import (
    accounting_sections,
    answer_sections,
    breakdown_sections,
    criteria_sections,
    example_sections,
    fit_sections,
    nightly_sections,
    perceiver_sections,
    plain_answer,
    pressure_sections,
    run_sections,
    stage_sections,
    swap_sections,
    word_sections,
)


def _measured(result: AuditResult) -> bool:
    return not result.too_little_data


def _not_a_swap(result: AuditResult) -> bool:
    """A swap's short views have its own paired table, which a second one would blur."""
    return not result.swap


AUDIT = Layout(
    AuditResult,
    [
        Section(answer_sections.title, terminal=1),
        Section(nightly_sections.alerts, terminal=1, artifact="verdict"),
        Section(swap_sections.answer, terminal=1, artifact="verdict"),
        Section(plain_answer.answer, terminal=1, artifact="verdict", takes_examples=True),
        Section(run_sections.notes, terminal=3),
        CONTENTS,
        Section(example_sections.replies, takes_examples=True, when=_measured),
        Section(swap_sections.comparison, terminal=4, artifact="verdict"),
        Section(answer_sections.headline, terminal=1, artifact="tables", image="plot", when=_measured),
        Section(perceiver_sections.corrected, terminal=1, artifact="tables", when=_measured),
        Section(nightly_sections.trend, image="trend"),
        Section(criteria_sections.criteria, terminal=1, artifact="verdict", when=_measured),
        Section(answer_sections.verdicts, terminal=2, artifact="verdict", when=_measured),
        Section(criteria_sections.comparisons, terminal=1, artifact="tables", when=_not_a_swap),
        Section(criteria_sections.comparisons, when=lambda result: result.swap),
        Section(criteria_sections.references, when=_measured),
        Section(criteria_sections.silence, when=_measured),
        Section(fit_sections.fitted, when=_measured),
        Section(pressure_sections.in_an_audit, terminal=2, artifact="tables"),
        Section(stage_sections.shares, when=_measured),
        Section(stage_sections.positions, when=_measured),
        Section(word_sections.detection, when=_measured),
        Section(breakdown_sections.style, when=_measured),
        Section(breakdown_sections.tactics, when=_measured),
        Section(breakdown_sections.slices, when=_measured),
        Section(breakdown_sections.exaggeration, when=_measured),
        Section(perceiver_sections.trust, when=_measured),
        Section(accounting_sections.conversations, artifact="tables"),
        Section(accounting_sections.messages),
        Section(accounting_sections.probes, when=_measured),
        Section(run_sections.usage, artifact="tables"),
        Section(run_sections.provenance),
        Section(run_sections.calls, page=False, terminal=3),
        Section(run_sections.report_path, page=False, terminal=3),
        Section(run_sections.report_folder, page=False, artifact="verdict"),
        Section(run_sections.data_checks, page=False, artifact="data-checks"),
    ],
)
INGEST = Layout(IngestResult, [Section(accounting_sections.loaded, terminal=1)])
