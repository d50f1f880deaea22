from pathlib import Path

import pytest

from walkaway import InputError
from walkaway.store.database import open_store


def test_a_store_is_migrated_once_and_keeps_its_data():
    with open_store(Path("s.duckdb")) as store:
        store.set_fact("name", "value")
    with open_store(Path("s.duckdb")) as store:
        assert store.fact("name") == "value"
        assert store.value("select min(name) from migrations") == "0001_store"


def test_a_store_from_a_later_version_is_left_alone():
    with open_store(Path("s.duckdb")) as store:
        store.execute("insert into migrations values ('9999_future', now())")
    with pytest.raises(InputError, match="later version"), open_store(Path("s.duckdb")):
        pass
