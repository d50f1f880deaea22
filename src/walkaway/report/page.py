"""The report: one HTML file that fetches nothing and runs nothing."""

import json
from functools import partial
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from walkaway.clock import show_time
from walkaway.report import (
    breakdowns,
    courses,
    exaggeration,
    gating,
    instrument,
    numbers,
    plots,
    rankings,
    swaps,
    tables,
    trend,
    verdict_tables,
)
from walkaway.report.examples import Example, load_examples
from walkaway.results import AuditResult
from walkaway.store.workspace import write_whole
from walkaway.trials.result import ConverseResult

REPORT_FILE = "report.html"
_PARTS = {
    part.__name__.rpartition(".")[2]: part
    for part in (breakdowns, exaggeration, gating, instrument, plots, swaps, tables, trend, verdict_tables)
}


def render(template: str, **values: object) -> str:
    pages = Environment(
        loader=PackageLoader("walkaway.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {
        "interval": numbers.interval,
        "percent": numbers.percent,
        "count": "{:,}".format,
        "time": show_time,
        "pretty": partial(json.dumps, indent=2, ensure_ascii=False),
    }
    return pages.get_template(f"{template}.html.jinja").render(**values)


def write_report(folder: Path, result: AuditResult, examples: list[Example] | None = None) -> None:
    examples = load_examples(folder) if examples is None else examples
    page = render("audit", result=result, examples=examples, **_PARTS)
    write_whole(folder / REPORT_FILE, page)


def write_converse_report(folder: Path, result: ConverseResult) -> None:
    page = render("converse", result=result, courses=courses, rankings=rankings, tables=tables)
    write_whole(folder / REPORT_FILE, page)
