"""The task that keeps the nightly history."""

from walkaway.tasks.step import step, working
from walkaway.workflows.audit.night_result import NightReview
from walkaway.workflows.audit.simulator_result import SimulatorResult
from walkaway.workflows.nightly.review import review


@step("compare with earlier nights")
def review_night(run_id: str, measured: dict[str, SimulatorResult]) -> NightReview:
    with working() as (context, store):
        return review(store, context.job, run_id, measured)
