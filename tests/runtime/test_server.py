import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from filelock import FileLock

from tests.builders import chat, command, write_logs
from walkaway.core.errors import RunError
from walkaway.runtime.server import free_port, wait_until_ready

HOLD_A_SERVER = """
from pathlib import Path
from walkaway.core.progress import Progress
from walkaway.runtime.server import prefect_server

with prefect_server(Path.cwd(), Progress()) as client:
    print(client.api_url, flush=True)
    input()
"""


@pytest.mark.slow
def test_the_temporary_server_has_a_password_and_ends_with_a_killed_run():
    arguments = [sys.executable, "-c", HOLD_A_SERVER]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        try:
            api_url = httpx.URL(run.stdout.readline().strip())
            assert api_url.host == "127.0.0.1"
            assert httpx.post(api_url.join("flow_runs/filter")).status_code == 401
        finally:
            run.kill()
    # The server holds this lock for as long as it runs.
    with FileLock("prefect/database.lock", timeout=120), pytest.raises(httpx.ConnectError):
        httpx.get(api_url.join("health"))


@pytest.mark.slow
def test_the_temporary_server_records_every_task_before_it_stops(may_start_server):
    assert command("ingest", write_logs("logs.jsonl", [chat("a", paid=True)])).status == 0
    with closing(sqlite3.connect(".walkaway/prefect/prefect.db")) as database:
        states = database.execute("select state_name from task_run").fetchall()
    assert set(states) == {("Completed",)}


def test_a_server_without_a_password_answers_only_to_its_own_name(prefect_url):
    health = httpx.get(f"{prefect_url}/health")
    assert "default-src 'self'" in health.headers["Content-Security-Policy"]
    renamed = httpx.get(f"{prefect_url}/health", headers={"Host": "other.invalid"})
    assert (health.status_code, renamed.status_code) == (200, 400)


def test_a_server_that_dies_at_its_start_names_its_log():
    with (
        subprocess.Popen([sys.executable, "-c", ""]) as server,
        pytest.raises(RunError, match=r"server\.log"),
    ):
        wait_until_ready(server, free_port(), Path("prefect"))
