import pytest

from walkaway.stats.formatting import confidence
from walkaway.stats.looks import plan_looks


@pytest.mark.parametrize(
    ("most", "fewest", "sizes"),
    [(545, 0, [35, 69, 137, 273, 545]), (58, 0, [58]), (12, 0, [12]), (400, 100, [100, 200, 400])],
)
def test_looks_double_up_to_the_most_and_spend_one_error_rate(most, fewest, sizes):
    looks = plan_looks(most, fewest)
    assert [look.per_outcome for look in looks] == sizes
    assert [look.is_last for look in looks] == [False] * (len(sizes) - 1) + [True]
    assert sum(look.wrong_pass for look in looks) == pytest.approx(0.05)
    assert sum(look.wrong_fail for look in looks) == pytest.approx(0.05)


@pytest.mark.parametrize(("level", "text"), [(0.9, "90%"), (0.925, "92.5%"), (1 - 0.05 / 112, "99.96%")])
def test_a_level_is_never_rounded_up_to_certainty(level, text):
    assert confidence(level) == text
