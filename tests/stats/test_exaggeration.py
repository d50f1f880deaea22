import pytest

from walkaway.stats.exaggeration import _STAGE_DIRECTION


@pytest.mark.parametrize(
    "text", ["*sighs* Fine.", "(nodding slowly)", "[long pause]", "*grinned*", "（叹气）"]
)
def test_a_gesture_in_brackets_is_a_stage_direction(text):
    assert _STAGE_DIRECTION.search(text)


@pytest.mark.parametrize("text", ["(sight unseen)", "(coffee grinder included)", "[node 3]", "(no silencer)"])
def test_a_word_that_only_starts_like_a_gesture_is_none(text):
    assert not _STAGE_DIRECTION.search(text)
