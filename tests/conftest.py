import gc
import os
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, settings

from walkaway.core.defaults import GARBAGE_THRESHOLD
from walkaway.report.publishing import without_prefect
from walkaway.runtime import launch, server
from walkaway.runtime.launch import in_prefect
from walkaway.runtime.server import free_port, server_process, wait_until_ready

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

ROOT = Path(__file__).parents[1]
PUBLIC_DATA = Path(os.environ.get("WALKAWAY_PUBLIC_DATA", ROOT.parent / "shared" / "data"))

gc.set_threshold(GARBAGE_THRESHOLD)


def pytest_collection_finish():
    gc.freeze()  # some libraries force a collection, which would walk all that the tests have imported


class SharedServer:
    """The tests' one Prefect server. Under xdist it belongs to the controller, which outlives every worker."""

    def __init__(self, stack):
        self.home = Path(stack.enter_context(TemporaryDirectory(prefix="prefect-server-")))
        self._stack, self._process = stack, None

    def start(self):
        if self._process is None:
            self.port = free_port()
            self._process = self._stack.enter_context(server_process(self.home, self.port, password=None))
        return {"prefect_home": str(self.home), "prefect_port": self.port}

    def wait(self):
        wait_until_ready(self._process, self.port, self.home)


SERVER = pytest.StashKey[SharedServer]()


def pytest_configure(config):
    stack = ExitStack()
    config.add_cleanup(stack.close)
    # No test may meet the developer's own Prefect profile or server.
    patch = stack.enter_context(pytest.MonkeyPatch.context())
    patch.setenv("PREFECT_HOME", stack.enter_context(TemporaryDirectory(prefix="prefect-client-")))
    patch.delenv("PREFECT_API_URL", raising=False)
    patch.setattr("walkaway.runtime.server.server_process", _refuse_another_server)
    patch.setattr(launch, "in_prefect", _in_prefect_if_asked)
    config.stash[SERVER] = SharedServer(stack)


def _in_prefect_if_asked(command, work, context, started):
    """A command's steps are plain calls, unless the test uses the fixture prefect_url or may_start_server."""
    if "PREFECT_API_URL" in os.environ or server.server_process is server_process:
        return in_prefect(command, work, context, started)
    return without_prefect(command, work, context)


def _refuse_another_server(*_, **__):
    pytest.fail("This test starts a Prefect server. Use the fixture prefect_url, or else may_start_server.")


@pytest.fixture
def may_start_server(monkeypatch):
    """For a test whose subject is the temporary server."""
    monkeypatch.delenv("PREFECT_API_URL", raising=False)
    monkeypatch.setattr("walkaway.runtime.server.server_process", server_process)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    node.workerinput.update(node.config.stash[SERVER].start())  # it starts while the workers collect


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_node_collection_finished(node):
    node.config.stash[SERVER].wait()


@pytest.fixture(scope="session")
def _shared_server(pytestconfig):
    if hasattr(pytestconfig, "workerinput"):
        return pytestconfig.workerinput
    shared = pytestconfig.stash[SERVER]
    whereabouts = shared.start()
    shared.wait()
    return whereabouts


@pytest.fixture(scope="session")
def prefect_home(_shared_server):
    return Path(_shared_server["prefect_home"])


@pytest.fixture(scope="module")
def prefect_url(_shared_server):
    """One real server for all flows, since each start takes seconds."""
    from prefect.settings import temporary_settings

    url = f"http://127.0.0.1:{_shared_server['prefect_port']}/api"
    with pytest.MonkeyPatch.context() as patch, temporary_settings({"PREFECT_API_URL": url}):
        patch.setenv("PREFECT_API_URL", url)
        yield url


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def public_data():
    if not PUBLIC_DATA.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return PUBLIC_DATA
