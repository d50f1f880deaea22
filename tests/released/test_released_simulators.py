"""Simulator files that the release wrote."""

import json

import pytest

from tests.released import dump, scenario


@pytest.mark.filterwarnings("error::UserWarning")  # it warns of models or prompts other than those audited
@pytest.mark.parametrize("name", scenario.FITTED)
def test_it_draws_the_same_turns_from_the_same_requests(name, record, server):
    drawn, released = (
        scenario.draw_turns(dump.FIXTURES / f"{name}.simulator.json", server),
        record["draws"][name],
    )
    assert drawn["first_request"] == released["first_request"]
    assert drawn == released
    assert len({json.dumps(answer) for answer in drawn["answers"]}) > 1
