"""Attach a result to its run in the Prefect UI."""

from collections.abc import Mapping

import httpx
from prefect.artifacts import create_image_artifact, create_markdown_artifact
from prefect.logging import get_run_logger
from prefect.runtime import flow_run

from walkaway.report import markdown, plots, trend
from walkaway.results import AuditResult


def attach_audit(result: AuditResult) -> None:
    images = {} if result.too_little_data else {"plot": plots.bias_plot(result.simulators)}
    if result.nightly and result.nightly.history:
        bound = result.provenance["settings"]["criteria"]["marginal_bias"]
        images["trend"] = trend.trend_plot(result.nightly.history, bound)
    pages = {
        "data-checks": markdown.data_checks(result.checks),
        "tables": markdown.figures(result),
        "verdict": markdown.verdict(result),
    }
    attach(pages, images)


def attach(pages: Mapping[str, str], images: Mapping[str, str]) -> None:
    """A key such as `nightly-verdict` gathers that artifact from every run of the flow."""
    try:
        for name, image in images.items():
            create_image_artifact(image, key=f"{flow_run.flow_name}-{name}")
        for name, page in pages.items():
            create_markdown_artifact(page, key=f"{flow_run.flow_name}-{name}")
    except httpx.HTTPError as error:
        # The result is already recorded, and is not given up for want of a copy.
        get_run_logger().warning(f"The artifacts could not be stored: {type(error).__name__}.")
