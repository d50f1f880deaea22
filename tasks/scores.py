"""The tasks of `walkaway scores`. The files stay in the session, out of Prefect's sight."""

from walkaway.report import markdown
from walkaway.scores.measuring import measure_scores
from walkaway.scores.publishing import check_scores, publish_scores
from walkaway.scores.result import Measured, ScoresResult
from walkaway.session import current_session
from walkaway.tasks.artifacts import attach_pages
from walkaway.tasks.step import step, working


@step("measure the scores")
def measure() -> Measured:
    return measure_scores(current_session().result_files)


@step("check the scores")
def check(measured: Measured) -> None:
    current_session().checks.append(check_scores(measured))


@step("write the report")
def write_report(run_id: str, measured: Measured) -> ScoresResult:
    with working() as (session, store):
        result = publish_scores(session, store, run_id, measured)
    attach_pages({"tables": (markdown.benchmark_scores(result), "Scores, each with its simulator")})
    return result
