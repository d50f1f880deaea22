from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

from walkaway.stats.calibration import calibrate, difficulty_bins
from walkaway.stats.group_gaps import compare_groups
from walkaway.stats.pass_rates import mean_difference, pass_hat_k
from walkaway.stats.sensitivity import measure_sensitivity
from walkaway.stats.style import DIMENSIONS
from walkaway.stats.usi import compare_surveys, survey_score, user_sim_index


def trials(*marks):
    return {str(task): [won == "1" for won in found] for task, found in enumerate(marks)}


def test_pass_hat_k_is_the_share_of_sets_of_k_trials_that_all_succeed():
    found = trials("11010", "1111", "0000", "011111")
    for k, figure in pass_hat_k(found).items():
        counted = [np.mean([all(chosen) for chosen in combinations(own, k)]) for own in found.values()]
        assert figure.estimate == pytest.approx(np.mean(counted))
    assert list(pass_hat_k(found)) == [1, 2, 3, 4]


def test_the_interval_is_over_tasks_and_never_of_no_width():
    once = pass_hat_k(trials(*"1" * 80, *"0" * 120))[1]
    assert (once.low, once.high) == pytest.approx(proportion_confint(80, 200, method="wilson"), abs=0.001)
    # Trials that only repeat their task's outcome add nothing.
    assert pass_hat_k(trials(*["1111"] * 80, *["0000"] * 120))[1] == once
    assert pass_hat_k(trials(*"1" * 18))[1].low < 0.85
    assert mean_difference(np.zeros(18)).high > 0.1


def test_a_paired_difference_of_single_trials_is_agresti_and_mins():
    # 7 wins, 2 losses and 21 ties, with half a task added to each of the four cells.
    reach = stats.t.ppf(0.975, 29) * np.sqrt(7.5 + 2.5 - 5**2 / 32) / 32
    found = mean_difference([1] * 7 + [-1] * 2 + [0] * 21)
    assert (found.estimate, found.low, found.high) == pytest.approx((5 / 30, 5 / 32 - reach, 5 / 32 + reach))


def test_the_spread_of_two_single_trials_is_tested_as_by_mcnemar():
    found = measure_sensitivity("agent", {"x": trials(*"111111100111000"), "y": trials(*"000000011111000")})
    assert found.chance.p_value == pytest.approx(mcnemar([[3, 7], [2, 3]]).pvalue, abs=0.015)
    assert (found.pairs[0].tasks_higher, found.pairs[0].tasks_lower, found.exceeds_noise) == (2, 7, False)


def test_the_noise_between_trials_is_that_of_a_rerun():
    # A task at 1 of 2 has a variance of 0.5 / 2, and only two of the four tasks vary.
    both = trials("10", "01", "11", "00")
    found = measure_sensitivity("agent", {"x": both, "y": both})
    assert (found.trial_noise, found.spread, found.chance.p_value) == (pytest.approx(0.5**0.5 / 4), 0, 1)


def test_calibration_worked_by_hand():
    others = [trials("00000", "10000", "10000", "11100", "11111")]
    simulated = trials("0000", "1000", "0000", "1111", "1111")
    human = trials("10", "110", "0", "1000", "1111111110")
    bins = difficulty_bins(list(human), others, [simulated, human])
    assert list(bins.values()) == [0, 1, 1, 3, 4]  # an edge belongs to the bin above it
    found = calibrate(simulated, human, bins)
    # In bin 1 the people won 2 of 4 runs, and the simulator 1/4 on the task of three of those and 0 on the other.
    errors = [0 - 1 / 2, 3 / 16 - 1 / 2, None, 1 - 1 / 4, 1 - 9 / 10]
    assert [b.signed_error and b.signed_error.estimate for b in found.bins] == pytest.approx(errors)
    assert found.error == pytest.approx((2 * 0.5 + 4 * 5 / 16 + 4 * 0.75 + 10 * 0.1) / 20)
    assert found.signed_error.estimate == pytest.approx((-1 - 1.25 + 3 + 1) / 20)


def test_with_no_other_runs_a_perfect_simulator_shows_no_change_of_sign():
    random = np.random.default_rng(0)
    simulated, human = ({str(task): random.random(n) < 0.5 for task in range(600)} for n in (2, 4))
    found = calibrate(simulated, human, difficulty_bins(list(human), [], [simulated, human]))
    assert all(b.signed_error.low < 0 < b.signed_error.high for b in found.bins)
    assert 0 < found.error < found.chance.most
    by_own = calibrate(simulated, human, difficulty_bins(list(human), [simulated], []))
    assert by_own.bins[0].signed_error.high < -0.3 < 0.3 < by_own.bins[-1].signed_error.low


@pytest.mark.parametrize(("gap", "is_found"), [(0, False), (0.3, True)])
def test_a_group_that_fares_worse_is_found_and_harder_tasks_are_not_taken_for_one(gap, is_found):
    random = np.random.default_rng(1)
    runs = pd.DataFrame({"task": random.integers(40, size=600), "person": None})
    runs["bin"] = runs["task"] % 2
    runs["group"] = np.where(random.random(600) < 0.2 + 0.6 * runs["bin"], "b", "a")
    runs["error"] = 0.6 - (random.random(600) < 0.8 - 0.4 * runs["bin"] - gap * (runs["group"] == "b"))
    runs.loc[:2, "group"] = "tiny"
    found = compare_groups(runs)
    assert (found.groups, found.p_value < 0.05) == (["a", "b"], is_found)
    # Had three people made each group's runs, there would be too few to tell.
    assert compare_groups(runs.assign(person=runs["group"] + (runs.index % 3).astype(str))).p_value is None


def test_the_papers_human_baseline_gives_92_9():
    found = user_sim_index(dict(zip(DIMENSIONS, (87.4, 97.9, 88.0, 93.5), strict=True)), 97.4, 0.069)
    assert (round(found.score, 1), len(found.parts_used)) == (92.9, 6)


def test_survey_items_are_compared_on_the_tasks_that_both_sides_rated():
    human = pd.DataFrame({"flow": [0, 1, 1, 0], "own": 1}, index=["a", "a", "b", "c"])
    simulated = pd.DataFrame({"flow": [1, 1, 0]}, index=["a", "b", "d"])
    assert survey_score(compare_surveys(human, simulated)) == 75
