import numpy as np
import pandas as pd
import pytest

from walkaway.core.turns import STAGES
from walkaway.stats.bootstrap import Estimate, Resampler
from walkaway.stats.ranking import rank_agents
from walkaway.stats.trajectories import Trajectories, horizon_of

E, D, LEAVING = "engaging", "deciding", "leaving"


def side(moves):
    return pd.DataFrame(
        {"conversation_id": [str(n) for n in range(len(moves))], "customer_id": None, "moves": moves}
    )


def trajectories(moves, horizon):
    return Trajectories(side(moves), horizon, Resampler(side(moves), resamples=400))


def test_without_censoring_the_figures_are_plain_shares_and_means():
    found = trajectories([[E, LEAVING], [E, E, D, E], [E, None, E], [E, "goal_met"]], 3).trajectory()
    assert (found.turns.estimate, found.reach_deciding.estimate, found.leave.estimate) == (2, 0.25, 0.25)
    assert [share.estimate for share in found.writing] == [1, 0.5, 0.5]
    assert [depth.estimate for depth in found.depth] == [2, 2, 3]
    assert {move: n for move, n in found.moves_after[E].items() if n} == {LEAVING: 1, E: 1, D: 1}


def test_a_conversation_that_the_agent_ended_is_censored_and_not_a_customer_who_left():
    # Turn 2: one of four leaves. Turn 3: of the two still seen, one decides, so 3/4 · 1/2.
    found = trajectories([[E, LEAVING], [E, E], [E, E, D], [E, E, LEAVING]], 3).trajectory()
    assert found.reach_deciding.estimate == pytest.approx(3 / 8)
    assert found.leave.estimate == pytest.approx(1 / 4 + 3 / 8)
    assert found.turns.estimate == pytest.approx(1 + 3 / 4 + 3 / 8)


def test_the_horizon_stops_where_a_side_is_no_longer_seen_but_not_where_it_has_ended():
    long = side([[E] * 8])
    assert horizon_of([side([[E, E, E], [E, LEAVING]]), long], 8) == 3
    assert horizon_of([side([[E, E, D], [E, LEAVING]]), long], 8) == 8


@pytest.mark.parametrize(
    ("drift", "is_compounding"), [([0, 0, 1, 1, 2], True), ([1] * 5, False), ([2, 1, 1, 0, 0], False)]
)
def test_an_error_compounds_only_if_it_grows(drift, is_compounding):
    random = np.random.default_rng(0)

    def played(shifts):
        return trajectories(
            [[E, *(STAGES[random.integers(2) + shift] for shift in shifts)] for _ in range(200)], 6
        )

    assert played(drift).against(played([0] * 5)).is_compounding == is_compounding


@pytest.mark.parametrize(("other", "answer"), [(0.2, "holds"), (-0.2, "changes"), (-0.01, "unsettled")])
def test_a_ranking_changes_only_when_both_orders_are_clear(other, answer):
    noise = np.r_[0, np.random.default_rng(0).normal(0, 0.03, 1000)]
    scores = {"old": {"a": 0 * noise, "b": 0 * noise}, "new": {"a": 0.2 + noise, "b": other + noise}}

    def lead(first, second, level):
        return Estimate.of(second - first, level)

    assert rank_agents(scores, lead).answer == answer
    assert rank_agents({"old": scores["old"]}, lead) is None
