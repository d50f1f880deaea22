"""The state in which an audit's run ends. Its name, message and tags tell the answer in Prefect's list of runs."""

from contextlib import suppress
from typing import Any

import httpx
from prefect import State, get_client
from prefect.logging import get_run_logger
from prefect.runtime import flow_run
from prefect.states import Completed

from walkaway.engine.audit.audit_result import AuditResult
from walkaway.engine.audit.night_result import MISSING_SOURCE
from walkaway.report.sections import plain_answer, swap_sections

# Worst first. Each is one word, since Prefect names the event after it.
_NAMES = {"worse": "Worse", "fail": "Untrusted", "inconclusive": "Inconclusive"}


def final_state(result: object) -> State[Any]:
    """Its type is always completed, since a failed run is one that gave no answer."""
    if not isinstance(result, AuditResult):
        return Completed(data=result)
    if result.swap:
        verdicts = {str(result.swap.verdict)}
        sentences = [swap_sections.headline_of(result.swap), swap_sections.in_what(result.swap)]
    elif result.too_little_data:
        verdicts, sentences = set(), [result.too_little_data]
    else:
        verdicts = {simulator.verdict for simulator in result.simulators.values() if simulator.verdict}
        sentences = [plain_answer.headline_of(result, name) for name in result.simulators]
    name = next((name for verdict, name in _NAMES.items() if verdict in verdicts), "Completed")
    name = "Skipped" if result.too_little_data else name
    tags = [f"verdict:{verdict}" for verdict in verdicts]

    if night := result.nightly:
        missing = [alert for alert in night.ongoing if alert.kind == MISSING_SOURCE]
        warnings = [alert.message for alert in (*night.alerts, *missing)]
        for warning in warnings:
            get_run_logger().warning(warning)
        sentences = [*warnings, *sentences]
        name = "Alerted" if night.alerts else "SourceMissing" if missing else name
        tags += ["alert"] * bool(night.alerts) + ["source-missing"] * any(
            alert.kind == MISSING_SOURCE for alert in (*night.alerts, *missing)
        )
    _tag(tags)
    return Completed(name=name, message=" ".join(filter(None, sentences)), data=result)


def _tag(tags: list[str]) -> None:
    # The result is already recorded, and is not given up for want of a tag.
    with suppress(httpx.HTTPError), get_client(sync_client=True) as client:
        if flow_run.id and tags:
            own = [tag for tag in flow_run.tags if not tag.startswith("verdict:")]
            client.update_flow_run(flow_run.id, tags=sorted({*own, *tags}))
