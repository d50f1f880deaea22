"""The Prefect server that a run reports to: the one in PREFECT_API_URL, else `walkaway serve`'s, else its own."""

import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import TYPE_CHECKING

from walkaway.core.defaults import PASSWORD_VARIABLE
from walkaway.core.errors import InputError, RunError
from walkaway.core.progress import Progress
from walkaway.core.telemetry import SILENCE
from walkaway.runtime.server_claim import claim_server

if TYPE_CHECKING:
    from prefect.client.orchestration import SyncPrefectClient

_SECONDS_TO_START = 300  # Prefect's own 20 are too few for a first start on a busy machine
_SECONDS_TO_STOP = 20

# Task records are written in batches, which costs the server a fifth of writing them one by one.
_SERVER_SETTINGS = {
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "200",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_READ_BATCH_SIZE": "200",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "200",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_READ_BATCH_SIZE": "200",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL": "1",
    "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": "null.invalid",
    "PREFECT_SERVER_DATABASE_TIMEOUT": "120",
    "PREFECT_SERVER_UI_API_URL": "/api",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
}
_SECONDS_TO_RECORD = 1.5


@contextmanager
def prefect_server(workspace: Path, progress: Progress) -> Iterator["SyncPrefectClient"]:
    with ExitStack() as stack:
        if "prefect" not in sys.modules:
            # Prefect's own lines and tracebacks go to its server; the terminal gets ours.
            stack.enter_context(environment(PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL="CRITICAL"))
        settings = {}
        if not os.environ.get("PREFECT_API_URL"):
            home = workspace / "prefect"
            stack.enter_context(environment(PREFECT_HOME=str(home)))
            if address := stack.enter_context(claim_server(home, progress.say)):
                progress.say(f"Reporting to the Prefect server at {address.removesuffix('/api')}.")
                password = os.environ.get(PASSWORD_VARIABLE)
            else:
                progress.say("Starting a temporary Prefect server.")
                password = f"walkaway:{secrets.token_urlsafe()}"
                address = stack.enter_context(_temporary_server(home, password))
            settings = {"PREFECT_API_URL": address} | (
                {"PREFECT_API_AUTH_STRING": password} if password else {}
            )
        yield stack.enter_context(connected(settings))


@contextmanager
def _temporary_server(home: Path, password: str) -> Iterator[str]:
    port = free_port()
    with server_process(home, port, password) as server:
        import walkaway.flows.audit_flow  # noqa: F401  (slow, so it is done while the server starts)

        wait_until_ready(server, port, home)
        try:
            yield f"http://127.0.0.1:{port}/api"
        finally:
            time.sleep(_SECONDS_TO_RECORD)


@contextmanager
def server_process(
    home: Path, port: int, password: str | None, host: str = "127.0.0.1", has_ui: bool = False
) -> Iterator[subprocess.Popen[bytes]]:
    """Only a server with the UI runs the scheduler."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    variables = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    variables |= {**SILENCE, **_SERVER_SETTINGS, "PREFECT_HOME": str(home)}
    variables["PREFECT_SERVER_UI_STATIC_DIRECTORY"] = str(
        home / "ui"
    )  # by default it writes to site-packages
    if password:
        variables["PREFECT_SERVER_API_AUTH_STRING"] = password
    arguments = [host, str(port), "ui" if has_ui else "api"]
    command = [sys.executable, "-P", "-m", "walkaway.runtime.server_main", *arguments]
    with (home / "server.log").open("wb") as log:
        # Its own session, so that Ctrl-C reaches the run first and the server can still record the end.
        server = subprocess.Popen(
            command,
            env=variables,
            cwd=home,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        yield server
    finally:
        try:
            server.communicate(timeout=_SECONDS_TO_STOP)  # closing its input tells it to stop
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()


def wait_until_ready(server: subprocess.Popen[bytes], port: int, home: Path, host: str = "127.0.0.1") -> None:
    deadline = time.monotonic() + _SECONDS_TO_START
    while server.poll() is None and time.monotonic() < deadline:
        connection = HTTPConnection(host, port, timeout=5)
        with suppress(OSError, HTTPException):
            connection.request("GET", "/api/health")
            if connection.getresponse().status == 200:
                connection.close()
                return
        connection.close()
        time.sleep(0.1)
    raise RunError(f"The Prefect server did not start. Its log is {home / 'server.log'}.")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def connected(settings: dict[str, str]) -> Iterator["SyncPrefectClient"]:
    from prefect.client.orchestration import get_client
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import temporary_settings

    with (
        temporary_settings(settings),  # type: ignore[arg-type, unused-ignore]
        get_client(sync_client=True) as client,
    ):
        _greet(client, PASSWORD_VARIABLE if settings else "PREFECT_API_AUTH_STRING or PREFECT_API_KEY")
        try:
            yield client
        finally:
            # Task records and log lines are queued, and would be lost with the server.
            APILogWorker.drain_all(timeout=_SECONDS_TO_STOP)
            EventsWorker.drain_all(timeout=_SECONDS_TO_STOP)


def _greet(client: "SyncPrefectClient", password_variable: str) -> None:
    import httpx

    try:
        client.hello()
    except (httpx.HTTPError, httpx.InvalidURL) as fault:
        if (
            isinstance(fault, httpx.HTTPStatusError)
            and fault.response.status_code == httpx.codes.UNAUTHORIZED
        ):
            raise InputError(
                f"The Prefect server at {client.api_url} needs its password in {password_variable}."
            ) from None
        raise RunError(f"Cannot reach the Prefect server at {client.api_url}.", str(fault)) from None


@contextmanager
def environment(**values: str) -> Iterator[None]:
    earlier = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in earlier.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
