import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from walkaway.core.defaults import GARBAGE_THRESHOLD
from walkaway.runtime.server import free_port, server_process, wait_until_ready

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

ROOT = Path(__file__).parents[1]

gc.set_threshold(GARBAGE_THRESHOLD)


def pytest_collection_finish():
    gc.freeze()  # some libraries force a collection, which would walk all that the tests have imported


@pytest.fixture(scope="session", autouse=True)
def _own_prefect_home(tmp_path_factory):
    """No test may meet the developer's own Prefect profile or server."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PREFECT_HOME", str(tmp_path_factory.mktemp("prefect-client")))
        patch.delenv("PREFECT_API_URL", raising=False)
        yield


@pytest.fixture(scope="session")
def prefect_home(tmp_path_factory):
    return tmp_path_factory.mktemp("prefect-server")


@pytest.fixture(scope="session")
def _prefect_port(prefect_home):
    port = free_port()
    with server_process(prefect_home, port, password=None) as server:
        wait_until_ready(server, port, prefect_home)
        yield port


@pytest.fixture(scope="module")
def prefect_url(_prefect_port):
    """One real server for all flows, since each start takes seconds."""
    from prefect.settings import temporary_settings

    url = f"http://127.0.0.1:{_prefect_port}/api"
    with pytest.MonkeyPatch.context() as patch, temporary_settings({"PREFECT_API_URL": url}):
        patch.setenv("PREFECT_API_URL", url)
        yield url


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def public_data():
    folder = Path(os.environ.get("WALKAWAY_PUBLIC_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return folder
