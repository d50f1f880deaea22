"""The sections of each kind of result, in the page's order, and where else each is shown."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from walkaway.commands.backtest import backtest_sections
from walkaway.commands.backtest.backtest_result import BacktestResult
from walkaway.commands.check import check_sections
from walkaway.commands.check.check_result import CheckResult
from walkaway.commands.converse import converse_sections
from walkaway.commands.converse.converse_result import ConverseResult
from walkaway.commands.converse.graded import task_sections
from walkaway.commands.converse.graded.tasks_result import TasksResult
from walkaway.commands.init import preview_sections
from walkaway.commands.init.preview import Preview
from walkaway.commands.perceiver import teach_sections
from walkaway.commands.perceiver.perceiver_score import ScoreResult
from walkaway.commands.perceiver.teaching import TeachResult
from walkaway.commands.pressure.pressure_result import PressureResult
from walkaway.commands.scores import scores_sections
from walkaway.commands.scores.scores_result import ScoresResult
from walkaway.core.settings.root import Settings
from walkaway.engine.audit.audit_result import AuditResult
from walkaway.engine.audit.examples import Example
from walkaway.engine.dry_run.plan import Plan
from walkaway.ingestion.counts import IngestResult
from walkaway.report.blocks import Block, Blocks, Contents, Plot, ungrouped
from walkaway.report.outcome_wording import OutcomeWording
from walkaway.report.rewording import reworded
from walkaway.report.sections import (
    accounting_sections,
    answer_sections,
    breakdown_sections,
    criteria_sections,
    dry_run_sections,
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


@dataclass(frozen=True)
class Section:
    """A function from a result to blocks. It is shown on the page alone, unless it says otherwise.

    Prefect stores artifacts out of erasure's reach. So a section may name one only if its text, tables and
    plot hold nothing but figures and the names of simulators, agents and models.
    """

    blocks: Callable[..., Iterable[Block]]
    page: bool = True
    terminal: int = 0  # above 0 it is shown there, lowest first, so that it can end on the verdicts and notes
    artifact: str | None = None  # the Markdown artifact that gets its text and tables
    image: str | None = None  # the image artifact that gets its plot
    when: Callable[[Any], object] = lambda result: True
    takes_examples: bool = False  # as a second argument, which only the page passes


def _measured(result: AuditResult) -> bool:
    return not result.too_little_data


def _not_a_swap(result: AuditResult) -> bool:
    """A swap's short views have its own paired table, which a second one would blur."""
    return not result.swap


_CONTENTS = Section(lambda result: [Contents()])
_CLOSING = (
    Section(run_sections.notes, terminal=2),
    Section(run_sections.usage),
    Section(run_sections.calls, page=False, terminal=2),
    Section(run_sections.report_path, page=False, terminal=2),
)
SECTIONS: dict[type, list[Section]] = {
    AuditResult: [
        Section(answer_sections.title, terminal=1),
        Section(nightly_sections.alerts, terminal=1, artifact="verdict"),
        Section(swap_sections.answer, terminal=1, artifact="verdict"),
        Section(plain_answer.answer, terminal=1, artifact="verdict", takes_examples=True),
        Section(run_sections.notes, terminal=3),
        _CONTENTS,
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
    ConverseResult: [
        Section(converse_sections.title),
        Section(converse_sections.answer, terminal=1, artifact="tables"),
        _CONTENTS,
        Section(converse_sections.findings, terminal=2, artifact="tables"),
        Section(converse_sections.headline, terminal=1, artifact="tables"),
        Section(run_sections.notes, terminal=2),
        Section(converse_sections.outcomes, terminal=1, artifact="tables"),
        Section(converse_sections.gaps, terminal=1, artifact="tables"),
        Section(converse_sections.ranking, terminal=1, artifact="tables"),
        Section(converse_sections.moves),
        Section(converse_sections.endings),
        Section(run_sections.calls, page=False, terminal=2),
        Section(run_sections.report_path, page=False, terminal=2),
    ],
    TasksResult: [
        Section(task_sections.title),
        Section(task_sections.answer, terminal=1, artifact="tables"),
        Section(task_sections.scores, terminal=1, artifact="tables"),
        Section(task_sections.next_step, terminal=1),
        Section(task_sections.by_task),
        *_CLOSING,
    ],
    PressureResult: [
        Section(pressure_sections.title),
        Section(pressure_sections.answer, terminal=1, artifact="tables"),
        Section(pressure_sections.tables, terminal=1, artifact="tables"),
        *_CLOSING,
    ],
    BacktestResult: [
        Section(backtest_sections.title),
        Section(backtest_sections.answer, terminal=1, artifact="tables"),
        Section(backtest_sections.agents, terminal=1),
        Section(backtest_sections.moves),
        Section(backtest_sections.payment, terminal=1, artifact="tables"),
        *_CLOSING,
    ],
    ScoresResult: [
        Section(scores_sections.title),
        Section(scores_sections.answer, terminal=1, artifact="tables"),
        _CONTENTS,
        Section(scores_sections.headline, terminal=1),
        Section(scores_sections.higher_k, terminal=1),
        Section(scores_sections.benchmarks, terminal=2),
        Section(scores_sections.faults, terminal=1),
        Section(scores_sections.not_measured, terminal=2),
        Section(scores_sections.files),
        Section(scores_sections.without_file_names, page=False, artifact="tables"),
        Section(run_sections.report_path, page=False, terminal=2),
    ],
    ScoreResult: [
        Section(perceiver_sections.title, terminal=1),
        Section(run_sections.notes, terminal=2),
        Section(perceiver_sections.against_people, terminal=1),
        Section(perceiver_sections.next_step, terminal=2),
        Section(run_sections.report_path, page=False, terminal=2),
    ],
    TeachResult: [Section(teach_sections.gains, terminal=1), Section(run_sections.notes, terminal=1)],
    CheckResult: [
        Section(check_sections.suites, terminal=1),
        Section(check_sections.planted, terminal=1),
        Section(run_sections.notes, terminal=1),
        Section(run_sections.calls, terminal=1),
    ],
    Plan: [
        Section(dry_run_sections.requests, terminal=1),
        Section(dry_run_sections.estimates, terminal=1),
        Section(run_sections.notes, terminal=1),
    ],
    IngestResult: [Section(accounting_sections.loaded, terminal=1)],
    Preview: [Section(preview_sections.conversation, terminal=1)],
}


def page_blocks(result: object, examples: Iterable[Example] = ()) -> Blocks:
    for section in _sections_of(result):
        if section.page:
            yield from _blocks(section, result, examples)


def terminal_blocks(result: object, settings: Settings | None = None) -> Blocks:
    for section in sorted(_sections_of(result), key=lambda section: section.terminal):
        if section.terminal:
            yield from _blocks(section, result, settings=settings)


def artifact_blocks(result: object) -> dict[str, list[Block]]:
    artifacts: dict[str, list[Block]] = {}
    for section in _sections_of(result):
        if section.artifact:
            artifacts.setdefault(section.artifact, []).extend(_blocks(section, result))
    return artifacts


def artifact_plots(result: object) -> dict[str, Plot]:
    return {
        section.image: block
        for section in _sections_of(result)
        if section.image
        for block in ungrouped(_blocks(section, result))
        if isinstance(block, Plot)
    }


def _blocks(
    section: Section, result: object, examples: Iterable[Example] = (), settings: Settings | None = None
) -> Iterable[Block]:
    blocks = section.blocks(result, examples) if section.takes_examples else section.blocks(result)
    wording = OutcomeWording.of(result, settings)
    return [reworded(block, wording) for block in blocks] if wording else blocks


def _sections_of(result: object) -> list[Section]:
    return [section for section in SECTIONS[type(result)] if section.when(result)]
