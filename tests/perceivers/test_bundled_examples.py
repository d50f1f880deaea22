from collections import Counter

import pytest

from walkaway.core.turns import STAGES, TACTICS
from walkaway.perceivers.bundled_examples import ASKS, read_examples


@pytest.mark.parametrize("language", ["en", "ja", "zh"])
def test_examples_cover_every_class(language):
    agent, customer = read_examples(language)
    for examples, field, classes in (
        (customer, "stage", STAGES),
        (agent, "tactic", TACTICS),
        (agent, "ask", ASKS),
    ):
        counts = Counter(getattr(one, field) for one in examples)
        assert set(counts) == set(classes)
        assert min(counts.values()) >= 15
    assert all(one.text.strip() for one in agent + customer)
