"""Attach a result to its run in the Prefect UI."""

import httpx
from prefect.artifacts import create_markdown_artifact
from prefect.logging import get_run_logger
from prefect.runtime import flow_run

from walkaway.engine.audit.audit_result import AuditResult
from walkaway.report.drawing import image_of
from walkaway.report.layout import Layout
from walkaway.report.markdown import as_markdown, escape
from walkaway.report.sections.answer_sections import short_verdict

_DESCRIPTIONS = {"tables": "The main figures", "data-checks": "The checks between the steps"}


def attach(layout: Layout, result: object) -> None:
    """A key such as `nightly-verdict` gathers that artifact from every run of the flow."""
    verdict = {"verdict": escape(short_verdict(result))} if isinstance(result, AuditResult) else {}
    descriptions = _DESCRIPTIONS | verdict
    pages = {name: as_markdown(blocks) for name, blocks in layout.artifacts(result).items()}
    # As an image artifact, a plot would have its whole address printed under it.
    for name, plot in layout.plots(result).items():
        pages[name], descriptions[name] = f"![]({image_of(plot)})", plot.description
    try:
        for name, page in pages.items():
            create_markdown_artifact(page, f"{flow_run.flow_name}-{name}", descriptions.get(name))
    except httpx.HTTPError as error:
        # The result is already recorded, and is not given up for want of a copy.
        get_run_logger().warning(f"The artifacts could not be stored: {type(error).__name__}.")
