import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.metrics import cohen_kappa_score, confusion_matrix
from statsmodels.stats import inter_rater

from walkaway.core.turns import STAGES
from walkaway.stats.agreement import cohens_kappa, fleiss_kappa, majority
from walkaway.stats.bootstrap import Resampler
from walkaway.stats.label_changes import measure_look_ahead


@pytest.fixture
def turns():
    random = np.random.default_rng(0)
    truth = random.choice(STAGES, 150, p=[0.1, 0.4, 0.3, 0.1, 0.1])
    readers = {name: np.where(random.random(150) < 0.7, truth, random.choice(STAGES, 150)) for name in "abc"}
    frame = pd.DataFrame({"conversation_id": [f"c{n}" for n in range(150)], **readers})
    frame.loc[:9, "b"] = None
    return frame.assign(customer_id=[f"u{n // 2}" for n in range(150)])


def test_cohens_kappa_agrees_with_scikit_learn(turns):
    found, both = cohens_kappa(turns, "a", "b", Resampler(turns)), turns[10:]
    assert found.kappa.estimate == pytest.approx(cohen_kappa_score(both["a"], both["b"]))
    assert found.confusion == confusion_matrix(both["a"], both["b"], labels=STAGES).tolist()
    assert found.kappa.low < found.kappa.estimate < found.kappa.high


def test_fleiss_kappa_agrees_with_statsmodels(turns):
    found = fleiss_kappa(turns, list("abc"), Resampler(turns))
    counts, _ = inter_rater.aggregate_raters(turns.loc[10:, list("abc")].to_numpy(dtype=str))
    assert (found.turns, found.labels_per_turn) == (140, 3)
    assert found.kappa.estimate == pytest.approx(inter_rater.fleiss_kappa(counts))


def test_more_turns_from_the_same_customers_do_not_narrow_the_interval(turns):
    repeated = pd.concat([turns, turns.assign(conversation_id=turns["conversation_id"] + "x")])
    once, twice = (cohens_kappa(rows, "a", "c", Resampler(rows)).kappa for rows in (turns, repeated))
    assert (twice.low, twice.high) == pytest.approx((once.low, once.high))


def test_kappa_is_undefined_where_everyone_gives_one_stage(turns):
    same = turns.assign(a="engaging", b="engaging")
    assert cohens_kappa(same, "a", "b", Resampler(same)).kappa is None


def test_a_tie_is_no_majority():
    votes = pd.DataFrame(
        {"a": ["resisting"] * 3, "b": ["deciding", "deciding", None], "c": ["deciding", None, None]}
    )
    assert majority(votes, list("abc")).fillna("").tolist() == ["deciding", "", "resisting"]


def test_the_look_ahead_test_is_two_sided_and_clustered(turns):
    frame = turns.assign(stage=turns["a"], other_stage=turns["c"], is_buyer=np.arange(150) % 3 == 0)
    shift = frame["c"].map(STAGES.index) - frame["a"].map(STAGES.index)
    fit = sm.OLS(shift.to_numpy(float), sm.add_constant(frame["is_buyer"].to_numpy(float))).fit(
        cov_type="cluster", cov_kwds={"groups": np.arange(150) // 2}, use_t=True
    )
    found = measure_look_ahead(frame, Resampler(frame))
    assert (found.difference.estimate, found.p_value) == pytest.approx((fit.params[1], fit.pvalues[1]))
