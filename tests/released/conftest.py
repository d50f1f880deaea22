import shutil
from contextlib import chdir

import pytest

from tests.released import dump, scenario


@pytest.fixture(scope="session")
def _folder(tmp_path_factory):
    return tmp_path_factory.mktemp("shop")


@pytest.fixture(scope="session")
def record(_folder):
    """What the release stored and printed."""
    return dump.read_record(_folder)


@pytest.fixture(scope="session")
def _original(_folder, record):
    with chdir(_folder):
        scenario.write_inputs()
        dump.restore_workspace(record)
    return shutil.copytree(_folder, _folder.with_name("shop-original"))


@pytest.fixture
def server(_folder, _original):
    """The shop's models. The test runs beside a fresh copy of the shop's files and released workspace."""
    scenario.reset(_folder, _original)
    with scenario.shop(_folder) as server:
        yield server


@pytest.fixture
def runs(server):
    """The released workspace's runs, by kind."""
    return {run["kind"]: run for run in dump.stored_runs()}
