"""Tasks that turn labels into figures, and figures into the report."""

from functools import partial

from walkaway.core.serialization import as_json
from walkaway.report import page
from walkaway.store.run_files import run_folder
from walkaway.store.run_records import end_run, read_provenance
from walkaway.store.snapshot import refresh_snapshot
from walkaway.tasks.artifacts import attach
from walkaway.tasks.step import step
from walkaway.workflows.audit.analysis import Analysis, analyse
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.audit.examples import choose_examples, save_examples
from walkaway.workflows.audit.summary import AuditParts, summarise_audit
from walkaway.workflows.context import RunContext
from walkaway.workflows.converse.converse_result import ConverseResult
from walkaway.workflows.nightly import review
from walkaway.workflows.probes.readings import MAIN, SECOND
from walkaway.workflows.scores.scores_result import ScoresResult

review_night = step("compare with earlier nights")(review.review)


@step("measure the simulators")
def measure_simulators(context: RunContext, buyer_share: float | None) -> Analysis:
    pairs = partial(context.store.frame, "results/pairs", run_id=context.run_id)
    provenance = read_provenance(context.store, context.run_id)
    is_reread = provenance.get("second_perceiver") not in (None, provenance["perceiver"])
    second = pairs(reading=SECOND) if is_reread else None
    return analyse(pairs(reading=MAIN), context.settings, buyer_share, second)


@step("write the report")
def write_report(context: RunContext, parts: AuditParts) -> AuditResult:
    result = summarise_audit(context, parts)
    if context.settings.report.conversation_text:
        pairs = context.store.frame("results/pairs", run_id=context.run_id, reading=MAIN)
        folder = run_folder(context.job.workspace, context.run_id)
        save_examples(folder, choose_examples(pairs, context.settings.sample.seed))
    publish(context, result, result.status)
    return result


def publish(
    context: RunContext, result: AuditResult | ConverseResult | ScoresResult, status: str = "finished"
) -> None:
    """The run ends with its report written. What follows are copies, whose failure cannot undo it."""
    workspace = context.job.workspace
    page.write_report(run_folder(workspace, context.run_id), result)
    end_run(context.store, workspace, context.run_id, status, as_json(result))
    # The snapshot's views depend on settings, which `scores` does not read.
    if not isinstance(result, ScoresResult):
        refresh_snapshot(context.store, context.job, context.progress)
    attach(result)
