import numpy as np
import pytest

from walkaway.core.turns import STAGES, Turn
from walkaway.perceivers.embedded_perceiver import ClassifierModel, Reading
from walkaway.perceivers.taught_head import TaughtHead
from walkaway.perceivers.taught_perceiver import TaughtModel
from walkaway.perceivers.taught_turns import TaughtTurn


def reading(stage=None, encoder="one"):
    chances = np.array([0.8 if name == stage else 0.05 for name in STAGES]) if stage else np.full(5, 0.2)
    return Reading(chances, np.zeros(len(encoder)), encoder)


@pytest.mark.parametrize(
    ("taught", "unseen"),
    [
        (["少し検討します", "では申し込みます"], ["家で検討してみる", "今日申し込みたい"]),
        (["我再考虑一下", "我现在就下单"], ["让我考虑考虑", "马上下单吧"]),
        (["👎", "👍"], ["👎👎", "👍!"]),
    ],
)
def test_it_learns_words_that_no_space_sets_apart(taught, unseen):
    head = TaughtHead([reading()] * 20, taught * 10, ["resisting", "deciding"] * 10)
    assert head.stages([reading()] * 2, unseen) == ["resisting", "deciding"]


def test_stages_that_no_label_names_are_still_given():
    head = TaughtHead([reading("engaging")] * 30, ["tell me more"] * 30, ["engaging"] * 30)
    assert head.stages([reading(stage) for stage in STAGES], ["something else"] * 5) == list(STAGES)


def test_labels_read_by_one_encoder_leave_another_as_shipped(monkeypatch):
    monkeypatch.setattr(ClassifierModel, "read", lambda self, request: reading("engaging"))
    model = TaughtModel()
    prefix = (Turn("agent", "Well?"),)
    model.teach(TaughtTurn(f"t{n}", f"c{n}", None, False, prefix, "hm", "resisting", True) for n in range(30))
    stages = [model.stage(reading("engaging", encoder), "hm") for encoder in ("one", "another")]
    assert stages == ["resisting", "engaging"]
