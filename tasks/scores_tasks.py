"""The tasks of `walkaway scores`. The files stay in the session, out of Prefect's sight."""

from walkaway.report import markdown
from walkaway.tasks.artifacts import attach_pages
from walkaway.tasks.step import step, working
from walkaway.workflows.context import current_context
from walkaway.workflows.scores.measurements import measure_scores
from walkaway.workflows.scores.scores_result import Measured, ScoresResult
from walkaway.workflows.scores.scores_steps import check_scores, publish_scores


@step("measure the scores")
def measure() -> Measured:
    return measure_scores(current_context().result_files)


@step("check the scores")
def check(measured: Measured) -> None:
    current_context().checks.append(check_scores(measured))


@step("write the report")
def write_report(run_id: str, measured: Measured) -> ScoresResult:
    with working() as (context, store):
        result = publish_scores(context, store, run_id, measured)
    attach_pages({"tables": (markdown.benchmark_scores(result), "Scores, each with its simulator")})
    return result
