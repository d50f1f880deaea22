import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from walkaway.perceivers.sentence_regression import Sentence, fit_regression


def test_on_turns_of_one_sentence_it_is_logistic_regression():
    random = np.random.default_rng(0)
    values = random.normal(size=(200, 4))
    classes = (values[:, :3] * [1, 2, 3] + random.normal(size=(200, 3))).argmax(axis=1)
    turns = [[Sentence(row[:3], {"last": row[3]})] for row in values]
    ours = fit_regression(turns, classes.tolist(), spread=2)
    theirs = LogisticRegression(C=4, class_weight="balanced", fit_intercept=False, tol=1e-8).fit(
        values, classes
    )
    chances = softmax([ours.scores(turn) for turn in turns], axis=1)
    np.testing.assert_allclose(chances, theirs.predict_proba(values), atol=2e-3)


def test_one_sentence_can_decide_a_turn():
    chat, refusal = (Sentence(np.ones(1), {word: 1.0}) for word in ("hello", "no"))
    fitted = fit_regression(
        [[chat], [chat, chat], [refusal], [chat, refusal]] * 20, [0, 0, 1, 1] * 20, spread=3
    )
    assert fitted.scores([chat] * 10).argmax() == 0
    assert fitted.scores([chat] * 10 + [refusal]).argmax() == 1
