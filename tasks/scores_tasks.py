"""The tasks of `walkaway scores`."""

from walkaway.commands.scores.measurements import measure_scores
from walkaway.commands.scores.scores_result import Measured, ScoresResult
from walkaway.commands.scores.scores_steps import ScoresJob, check_scores, summarise_scores
from walkaway.engine.context import RunContext
from walkaway.store.expectation_suites import SuiteResult
from walkaway.tasks.result_tasks import publish
from walkaway.tasks.step import guarded_task, step

check = guarded_task("check the scores", check_scores)


@step("measure the scores")
def measure(context: RunContext) -> Measured:
    assert isinstance(context.job, ScoresJob)
    return measure_scores(context.job.files)


@step("write the report")
def write_report(context: RunContext, measured: Measured, checks: list[SuiteResult]) -> ScoresResult:
    result = summarise_scores(context, measured, checks)
    publish(context, result)
    return result
