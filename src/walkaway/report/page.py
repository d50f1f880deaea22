"""The report: one HTML file that fetches nothing and runs nothing."""

import json
from functools import partial
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from walkaway.core.clock import show_time
from walkaway.report import (
    breakdowns,
    calibration,
    courses,
    exaggeration,
    gating,
    instrument,
    plots,
    rankings,
    scores,
    sensitivity,
    swaps,
    tables,
    trend,
    verdict_tables,
)
from walkaway.stats import formatting
from walkaway.store.workspace import write_whole
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.audit.examples import Example, load_examples
from walkaway.workflows.converse.converse_result import ConverseResult
from walkaway.workflows.scores.scores_result import ScoresResult

REPORT_FILE = "report.html"
_PARTS = (
    *(breakdowns, exaggeration, gating, instrument, plots, swaps, tables, trend, verdict_tables),
    *(calibration, courses, rankings, scores, sensitivity),
)


def render(template: str, **values: object) -> str:
    pages = Environment(
        loader=PackageLoader("walkaway.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {
        "interval": formatting.interval,
        "percent": formatting.percent,
        "count": "{:,}".format,
        "time": show_time,
        "pretty": partial(json.dumps, indent=2, ensure_ascii=False),
    }
    pages.globals |= {part.__name__.rpartition(".")[2]: part for part in _PARTS}
    return pages.get_template(f"{template}.html.jinja").render(**values)


def write_report(
    folder: Path, result: AuditResult | ConverseResult | ScoresResult, examples: list[Example] | None = None
) -> None:
    if isinstance(result, ConverseResult):
        return write_converse_report(folder, result)
    if isinstance(result, ScoresResult):
        return write_scores_report(folder, result)
    examples = load_examples(folder) if examples is None else examples
    write_whole(folder / REPORT_FILE, render("audit", result=result, examples=examples))


def write_converse_report(folder: Path, result: ConverseResult) -> None:
    write_whole(folder / REPORT_FILE, render("converse", result=result))


def write_scores_report(folder: Path, result: ScoresResult) -> None:
    write_whole(folder / REPORT_FILE, render("scores", result=result))
