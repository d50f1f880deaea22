"""Tasks that turn labels into figures, and figures into the report."""

from walkaway.commands.nightly import review
from walkaway.commands.scores.scores_result import ScoresResult
from walkaway.core.serialization import as_json
from walkaway.engine.audit.analysis import Analysis, analyse
from walkaway.engine.audit.audit_result import AuditResult
from walkaway.engine.audit.examples import choose_examples, save_examples
from walkaway.engine.audit.frames import Evidence
from walkaway.engine.audit.summary import AuditParts, summarise_audit
from walkaway.engine.context import RunContext
from walkaway.engine.probes.readings import MAIN, SECOND
from walkaway.engine.probes.real_turns import predict_real_turns
from walkaway.engine.run_result import RunResult
from walkaway.report import page
from walkaway.stats.looks import Look
from walkaway.store.run_files import run_folder
from walkaway.store.run_records import end_run, read_provenance
from walkaway.store.snapshot import refresh_snapshot
from walkaway.tasks.artifacts import attach
from walkaway.tasks.step import step

review_night = step("compare with earlier nights")(review.review)
predict = step("predict the real replies")(predict_real_turns)


@step("measure the simulators")
def measure_simulators(
    context: RunContext, buyer_share: float | None, names: list[str], look: Look
) -> Analysis:
    store, run_id, settings = context.store, context.run_id, context.settings
    provenance = read_provenance(store, run_id)
    is_reread = provenance.get("second_perceiver") not in (None, provenance["perceiver"])
    second = store.frame("results/pairs", run_id=run_id, reading=SECOND) if is_reread else None
    evidence = Evidence.of_run(context, run_id, buyer_share, settings.sample.seed)
    return analyse(evidence, settings, names, look, second)


@step("write the report")
def write_report(context: RunContext, parts: AuditParts) -> AuditResult:
    result = summarise_audit(context, parts)
    if context.settings.report.conversation_text:
        pairs = context.store.frame("results/pairs", run_id=context.run_id, reading=MAIN)
        folder = run_folder(context.job.workspace, context.run_id)
        save_examples(folder, choose_examples(pairs, context.settings.sample.seed, parts.analysis.faults))
    context.participants.embeddings.save(context.store)
    publish(context, result, result.status)
    return result


def publish(
    context: RunContext, result: AuditResult | RunResult | ScoresResult, status: str = "finished"
) -> None:
    """The run ends with its report written. What follows are copies, whose failure cannot undo it."""
    workspace = context.job.workspace
    page.write_report(run_folder(workspace, context.run_id), result)
    end_run(context.store, workspace, context.run_id, status, as_json(result))
    # The snapshot's views depend on settings, which `scores` does not read.
    if not isinstance(result, ScoresResult):
        refresh_snapshot(context.store, context.job, context.progress)
    attach(result)


publish_result = step("write the report")(publish)
