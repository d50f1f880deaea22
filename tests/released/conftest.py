import shutil
from contextlib import chdir
from functools import cache

import pytest

from tests.released import dump, scenario
from tests.released.releases import DFD7C80
from walkaway.llm.caps import RaisedCaps


@pytest.fixture
def release():
    """For a test that is not parametrised by it."""
    return DFD7C80


@pytest.fixture(scope="session")
def _shop_of(tmp_path_factory):
    """A release's folder, an untouched copy of it, and its record. Each is made when first asked for."""

    @cache
    def shop_of(release):
        folder = tmp_path_factory.mktemp("shop")
        record = dump.read_record(release.fixtures, folder)
        with chdir(folder):
            release.write_inputs()
            dump.restore_workspace(record)
        return folder, shutil.copytree(folder, folder.with_suffix(".original")), record

    return shop_of


@pytest.fixture
def record(_shop_of, release):
    """What the release stored and printed."""
    return _shop_of(release)[2]


@pytest.fixture
def server(_shop_of, release, monkeypatch):
    """The shop's models. The test runs beside a fresh copy of the shop's files and released workspace."""
    folder, original, _ = _shop_of(release)
    scenario.reset(folder, original)
    # So that a request shows the cap that its cache key holds.
    monkeypatch.setattr(RaisedCaps, "raised", lambda _, request: request)
    with scenario.shop(folder) as server:
        yield server


@pytest.fixture
def runs(server):
    """The released workspace's latest run of each kind."""
    return {run["kind"]: run for run in dump.stored_runs()}
