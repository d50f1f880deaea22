import numpy as np
import pandas as pd
import pytest

from benchmarks.compare_calibration import World, verdicts
from walkaway.stats.looks import ONE_LOOK
from walkaway.stats.sales import judge_sales, sizes_to_play


def verdict_on(baseline, candidate):
    pairs = pd.DataFrame({"baseline": baseline, "candidate": candidate, "most": 1}, dtype=float)
    return judge_sales(pairs.assign(conversation_id=pairs.index, customer_id=None), ONE_LOOK, 0.1).verdict


def test_a_copy_is_no_worse_and_a_fifth_less_is_worse():
    copy, fifth_less = (verdicts(World(), kept, 40)["verdict"] for kept in (1, 0.8))
    assert copy.isin(["no_worse", "better"]).mean() >= 0.9
    assert (copy == "worse").mean() <= 0.05
    assert (fifth_less == "worse").mean() >= 0.9


@pytest.mark.parametrize(
    ("baseline", "candidate", "verdict"),
    [
        ([1, 0] * 5, [1, 0] * 5, "inconclusive"),
        ([1, 0] * 100, [1, 0] * 100, "no_worse"),
        ([0] * 200, [0] * 200, "inconclusive"),
        ([0] * 200, [1, 0] * 100, "better"),
        ([1, 1] * 100, [1, 0] * 100, "worse"),
        ([1, 1] * 100, [1, np.nan] * 100, "inconclusive"),
        ([1, np.nan] * 100, [1, 1] * 100, "no_worse"),
        ([1, np.nan] * 100, [1, 0] * 100, "inconclusive"),
        ([1] * 200, [np.nan] * 200, "inconclusive"),
    ],
)
def test_no_verdict_rests_on_a_few_customers_or_on_lost_conversations(baseline, candidate, verdict):
    assert verdict_on(baseline, candidate) == verdict


def test_the_sample_takes_more_openings_and_then_more_trials():
    assert [size[1:] for size in sizes_to_play(100, 3, 3, 300)] == [(100, 3), (200, 3), (300, 4), (300, 8)]
