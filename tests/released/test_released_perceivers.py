"""The embedded perceiver of f68de0e, as shipped and as taught, goes on giving its labels."""

import duckdb
import pytest

from tests.builders import command
from tests.released import dump
from tests.released.matching import assert_kept
from tests.released.releases import F68DE0E

pytestmark = pytest.mark.parametrize("release", [F68DE0E], ids=str)

LABELS = "select perceiver_key, turn_id, labeller, perceived_stage from people_labels order by all"


@pytest.mark.parametrize("name", ["taught score", "embedded score"])
def test_its_cached_labels_are_used(name, release, record, server):
    calls, labels = dump.query(dump.CALLS), dump.query(LABELS)
    assert_kept(record[f"{name} again"], command(*release.commands[name], "--json").json)
    assert dump.query(dump.CALLS) == calls
    assert dump.query(LABELS) == labels


def test_without_the_cache_the_taught_one_reads_each_turn_as_before(release, server):
    labels = dump.query(LABELS)
    with duckdb.connect(dump.STORE) as store:
        store.execute("delete from calls; update people_labels set perceived_stage = null")
    assert command(*release.commands["taught score"]).status == 0
    read_again = [row for row in dump.query(LABELS) if row[-1]]
    assert len(read_again) == 72
    assert set(read_again) <= set(labels)


def test_teaching_it_again_gives_the_same_agreement_and_keeps_its_cached_labels(release, record, server):
    assert_kept(record["teach again"], command(*release.commands["teach"], "--json").json)
    calls = dump.query(dump.CALLS)
    assert command(*release.commands["taught score"]).status == 0
    assert dump.query(dump.CALLS) == calls
