"""Attach a result to its run in the Prefect UI."""

import httpx
from prefect.artifacts import create_image_artifact, create_markdown_artifact
from prefect.logging import get_run_logger
from prefect.runtime import flow_run

from walkaway.report import markdown, plots, trend
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.converse.converse_result import ConverseResult
from walkaway.workflows.scores.scores_result import ScoresResult

Pages = dict[str, tuple[str, str]]  # by name: the contents and a description


def attach(result: AuditResult | ConverseResult | ScoresResult) -> None:
    if isinstance(result, ConverseResult):
        return attach_pages({"tables": (markdown.conversations(result), "Whole conversations")})
    if isinstance(result, ScoresResult):
        return attach_pages({"tables": (markdown.benchmark_scores(result), "Scores")})
    pages = {
        "verdict": (markdown.verdict(result), markdown.short_verdict(result)),
        "tables": (markdown.figures(result), "Figures, conversations and calls"),
        "data-checks": (markdown.data_checks(result.checks), "The checks between the steps"),
    }
    images = {}
    if not result.too_little_data:
        images["plot"] = plots.bias_plot(result.simulators), "Bias and Δ, with 95% intervals"
    if result.nightly and result.nightly.history:
        bound = result.provenance["settings"]["criteria"]["marginal_bias"]
        images["trend"] = trend.trend_plot(result.nightly.history, bound), "Night by night"
    attach_pages(pages, images)


def attach_pages(pages: Pages, images: Pages | None = None) -> None:
    """A key such as `nightly-verdict` gathers that artifact from every run of the flow."""
    try:
        for name, (page, description) in pages.items():
            create_markdown_artifact(page, f"{flow_run.flow_name}-{name}", description)
        for name, (image, description) in (images or {}).items():
            create_image_artifact(image, f"{flow_run.flow_name}-{name}", description)
    except httpx.HTTPError as error:
        # The result is already recorded, and is not given up for want of a copy.
        get_run_logger().warning(f"The artifacts could not be stored: {type(error).__name__}.")
