import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.meta_analysis import effectsize_smd

from walkaway import InputError, measure
from walkaway.core.turns import STAGES


def pairs_of(*conversations):
    """Each conversation is its outcome, then a (real, simulated) pair of depths per probe."""
    return pd.DataFrame(
        {
            "conversation_id": f"c{number}",
            "is_buyer": is_buyer,
            "position": 30 * place,
            "real_stage": None if real is None else STAGES[real],
            "simulated_stage": None if simulated in (None, "left") else STAGES[simulated],
            "has_left": simulated == "left",
        }
        for number, (is_buyer, *probes) in enumerate(conversations)
        for place, (real, simulated) in enumerate(probes, 1)
    )


@pytest.fixture(scope="module")
def drawn():
    random = np.random.default_rng(1)
    conversations = [
        (
            is_buyer,
            *zip(random.binomial(4, 0.45 + 0.005 * is_buyer, 3), random.binomial(4, 0.5, 3), strict=True),
        )
        for is_buyer in (random.random(300) < 0.4).tolist()
    ]
    means = np.array(
        [np.mean([simulated - real for real, simulated in found[1:]]) for found in conversations]
    )
    is_buyer = np.array([found[0] for found in conversations])
    return pairs_of(*conversations), means[~is_buyer], means[is_buyer]


def difference(first, second, axis=-1):
    return first.mean(axis) - second.mean(axis)


def test_a_small_case_worked_out_exactly():
    # Conversation means: non-buyers 2 and 1, buyers 0 and -1.
    pairs = pairs_of((False, (0, 3), (1, 2)), (False, (2, 3)), (True, (4, 3), (2, 3)), (True, (4, 3)))
    result = measure(pairs, buyer_share=0.25)
    assert (result.bias_non_buyers.estimate, result.bias_buyers.estimate) == (1.5, -0.5)
    assert result.delta.estimate == 2
    assert result.cohens_d.estimate == pytest.approx(2 / np.sqrt(0.5))
    assert (result.marginal_bias.estimate, result.sample_mean_bias.estimate) == (1.0, 0.5)
    assert result.p_value == pytest.approx(1 / 6, abs=0.01)  # one of the six ways to pick two non-buyers
    assert {at: found.estimate for at, found in result.delta_by_position.items()} == {"30": 3, "60": 0}
    assert {name: found.estimate for name, found in result.delta_by_coding.items()} == {
        "considering_or_deciding": 0.5,
        "resistance_suppressed": 0.25,
        "neither_resists": 1.5,
        "leaving_as_resisting": 2,
    }
    assert result.shares["stage"]["non_buyers"].simulated["considering"] == pytest.approx(2 / 3)
    assert result.shares["emotion"]["buyers"] is None
    assert result.delta.low is None  # two conversations a group give no honest interval


def test_a_leave_is_counted_but_stays_out_of_delta_and_a_missing_label_is_lost():
    result = measure(pairs_of((False, (2, 3), (2, "left"), (None, 4)), (True, (3, 3), (3, None))))
    assert (result.probes, result.paired_probes, result.left_probes, result.lost_probes) == (5, 2, 1, 2)
    assert result.delta.estimate == 1
    assert result.delta_by_coding["leaving_as_resisting"].estimate == -0.5


def test_the_permutation_test_agrees_with_scipy(drawn):
    pairs, non_buyers, buyers = drawn
    theirs = stats.permutation_test(
        (non_buyers, buyers), difference, alternative="greater", n_resamples=20_000, rng=0
    )
    assert 0.01 < theirs.pvalue < 0.5
    assert measure(pairs).p_value == pytest.approx(theirs.pvalue, abs=0.01)


def test_the_interval_agrees_with_scipy(drawn):
    pairs, non_buyers, buyers = drawn
    theirs = stats.bootstrap((non_buyers, buyers), difference, method="percentile", rng=0).confidence_interval
    ours = measure(pairs).delta
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs), abs=0.012)


def test_the_effect_size_and_clustered_test_agree_with_statsmodels_and_scipy(drawn):
    pairs, first, second = drawn
    result = measure(pairs)
    summaries = [
        value for group in (first, second) for value in (group.mean(), group.std(ddof=1), len(group))
    ]
    hedges_factor = 1 - 3 / (4 * 300 - 9)
    assert result.cohens_d.estimate == pytest.approx(effectsize_smd(*summaries)[0] / hedges_factor)
    welch = stats.ttest_ind(first, second, equal_var=False, alternative="greater")
    assert result.clustered_p_value == pytest.approx(welch.pvalue, abs=0.003)


def test_repeat_customers_are_resampled_whole(drawn):
    pairs, *_ = drawn
    repeated = pd.concat(
        pairs.assign(
            customer_id=pairs["conversation_id"], conversation_id=pairs["conversation_id"] + f"-{copy}"
        )
        for copy in range(4)
    )
    once, clustered = measure(pairs).delta, measure(repeated).delta
    assert clustered.high - clustered.low == pytest.approx(once.high - once.low, rel=0.05)

    depth = {stage: number for number, stage in enumerate(STAGES)}
    values = repeated["simulated_stage"].map(depth) - repeated["real_stage"].map(depth)
    design = sm.add_constant(1.0 * ~repeated["is_buyer"].to_numpy())
    fit = sm.OLS(values.to_numpy(), design).fit(
        cov_type="cluster", cov_kwds={"groups": pd.factorize(repeated["customer_id"])[0]}
    )
    assert (clustered.low, clustered.high) == pytest.approx(tuple(fit.conf_int()[1]), abs=0.015)


def test_replaying_the_real_turn_scores_exactly_zero(drawn):
    pairs, *_ = drawn
    result = measure(pairs.assign(simulated_stage=pairs["real_stage"]), buyer_share=0.3)
    for figure in (result.delta, result.bias_buyers, result.bias_non_buyers, result.marginal_bias):
        assert (figure.estimate, figure.low, figure.high) == (0, 0, 0)
    assert (result.p_value, result.cohens_d) == (1, None)


def test_row_order_and_the_spelling_of_customer_ids_change_nothing(drawn):
    pairs, *_ = drawn
    customers = pairs["conversation_id"].str[-2:]
    shuffled = pairs.assign(customer_id=customers.str[::-1] + "x").sample(frac=1, random_state=0)
    assert measure(shuffled).delta == measure(pairs.assign(customer_id=customers)).delta


def test_with_one_group_only_there_is_no_delta():
    result = measure(pairs_of((False, (1, 2)), (False, (1, 3))))
    assert (result.delta, result.p_value, result.bias_non_buyers.estimate) == (None, None, 1.5)


@pytest.mark.parametrize(
    "damage",
    [{"real_stage": "buying"}, {"is_buyer": "yes"}, {"is_buyer": [True, False]}, {"conversation_id": None}],
)
def test_a_frame_that_could_mislead_is_refused(damage):
    with pytest.raises(InputError):
        measure(pairs_of((False, (1, 2), (1, 3))).assign(**damage))
