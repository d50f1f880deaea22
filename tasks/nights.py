"""The task that keeps the nightly history."""

from walkaway.nights.review import NightReview, review
from walkaway.simulator_result import SimulatorResult
from walkaway.tasks.step import step, working


@step("compare with earlier nights")
def review_night(run_id: str, measured: dict[str, SimulatorResult]) -> NightReview:
    with working() as (session, store):
        return review(store, session.job, run_id, measured)
