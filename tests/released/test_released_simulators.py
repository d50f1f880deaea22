"""Simulator files that the releases wrote."""

import json

import pytest

from tests.released.matching import assert_same_draws
from tests.released.releases import F68DE0E, RELEASES

FILES = [(release, name) for release in RELEASES for name in release.simulator_files]


@pytest.mark.filterwarnings("error::UserWarning")  # it warns of models or prompts other than those audited
@pytest.mark.parametrize(("release", "name"), FILES, ids=str)
def test_it_draws_the_same_turns_from_the_same_requests(release, name, record, server):
    path = release.fixtures / f"{name}.simulator.json"
    drawn, released = release.draw_turns(path, server, release.simulator_files[name]), record["draws"][name]
    assert drawn["first_request"] == released["first_request"]
    assert_same_draws(released, drawn)
    assert len({json.dumps(answer) for answer in drawn["answers"]}) > 1


@pytest.mark.parametrize("release", [F68DE0E], ids=str)
def test_the_version_2_file_puts_its_embeddings_prices_and_drafts_to_use(release, record):
    file = json.loads((release.fixtures / "meaning.simulator.json").read_text())
    assert (file["version"], file["encoder"], file["settings"]["drafts"]) == (2, "encoder", 3)
    assert {"relevance", "repetition", "length", "price gap"} <= file["willingness"]["weights"].keys()
    drawn = record["draws"]["meaning"]
    assert len(drawn["requests"]) > len(drawn["answers"])
    assert {"high_price", "past_limit", "rude"} <= {flag for *_, flags in drawn["answers"] for flag in flags}
