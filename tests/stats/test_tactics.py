from itertools import product

import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter
from scipy.stats import fisher_exact

from tests.stats.made_pairs import made_pairs
from walkaway.stats.bootstrap import Resampler
from walkaway.stats.pairs import prepare_pairs
from walkaway.stats.tactics import Tactics, by_tactic, sign_flip_p


def measured(frame, buyer_share=None):
    return by_tactic(frame, Resampler(frame, resamples=200), buyer_share)


def pitches(real, simulated, **columns):
    rows = {"conversation_id": range(len(real)), "is_buyer": False, "tactic": "pitch", **columns}
    return prepare_pairs(pd.DataFrame({**rows, "real_stage": real, "simulated_stage": simulated}))


@pytest.mark.parametrize("totals", [[1], [0, 0], [1, -1], [3, 1, 1, -2, 0, 5, 4], [-20, -7, -7, 13, -40, -1]])
def test_the_paired_test_equals_counting_every_swap(totals):
    sums = np.array(list(product([1, -1], repeat=len(totals)))) @ totals
    assert sign_flip_p(np.array(totals)) == pytest.approx((abs(sums) >= abs(sum(totals))).mean())


def test_planted_tactics_are_named_with_their_direction():
    frame = made_pairs(
        customers=400, shift=lambda rows: rows["tactic"].map({"pitch": 1.5, "probe": -1.5}).fillna(0)
    )
    found = measured(frame)
    assert "over-rewards pitch (less resisting" in found.finding
    assert "under-rewards probe (more resisting" in found.finding
    assert {t.name for t in found.tactics if t.resisting.flag or t.considering.flag} == {"pitch", "probe"}


def test_three_talkative_customers_convince_fisher_but_raise_no_flag():
    frame = pitches(["resisting"] * 30, ["considering"] * 30, customer_id=["a", "b", "c"] * 10)
    share = measured(frame).tactics[0].resisting
    assert share.fisher_p == pytest.approx(fisher_exact([[30, 0], [0, 30]]).pvalue)
    assert (share.paired_p, share.holm_p) == pytest.approx((0.25, 0.5))
    assert (share.flag, share.difference.estimate, share.difference.low) == (None, -1, None)


def test_weights_clear_a_simulator_that_is_right_at_the_real_share_of_buyers():
    real = ["resisting"] * 200 + ["considering"] * 200
    simulated = (["resisting"] * 4 + ["considering"]) * 80
    frame = pitches(real, simulated, is_buyer=[False] * 200 + [True] * 200)
    assert measured(frame).tactics[0].resisting.flag == "under-rewards"
    share = measured(frame, buyer_share=0.2).tactics[0].resisting
    assert (share.real, share.simulated, share.paired_p) == pytest.approx((0.8, 0.8, 1))


@pytest.mark.parametrize(("rows", "unlabelled"), [(0, 0), (5, 5)])
def test_no_labels_give_an_empty_result(rows, unlabelled):
    found = measured(made_pairs().head(rows).assign(tactic=None), 0.3)
    assert (found.tactics, found.unlabelled_probes) == ([], unlabelled)
    assert b"No compared probe" in TypeAdapter(Tactics).dump_json(found)
