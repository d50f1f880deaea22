"""Runs that are killed, interrupted, short of disk or short of a worker end as an undisturbed one does."""

import asyncio
import os
import resource
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from types import SimpleNamespace

import psutil
import pytest

from tests.builders import command, is_judge
from tests.flows.varied import CONCURRENCY, answer, as_keys, write_audit, write_settings
from tests.loopback import Loopback
from walkaway.engine.audit import statistics_check
from walkaway.runtime.server import free_port
from walkaway.store import data_checks

pytestmark = pytest.mark.slow

KEY = "sk-made-up-for-this-test"
PATIENCE = 300  # seconds; it only keeps a broken test from hanging


class Gate:
    """Answers requests until told to hold those of one kind, as a slow endpoint would."""

    def __init__(self):
        self.answered = []
        self.reached = threading.Event()
        self.open()

    def hold(self, is_judging, after):
        self.reached.clear()
        self._is_judging, self._left = is_judging, after

    def open(self):
        self._is_judging = None

    async def __call__(self, body):
        if is_judge(body) == self._is_judging:
            self._left -= 1
            if self._left < 0:
                self.reached.set()
                while self._is_judging is not None:
                    await asyncio.sleep(0.01)
        self.answered.append(body)
        return answer(body)


@pytest.fixture(scope="module")
def calm(prefect_url, tmp_path_factory):
    """An undisturbed audit, with copies of its workspace as a kill at each data check would leave it."""
    folder, gate, copies = tmp_path_factory.mktemp("faults"), Gate(), []
    run_suite = data_checks.run_suite

    def copying(store, name, *more):
        copies.append(f"killed-{len(copies)}-{name}")
        # By another process: one that opens its own DuckDB file loses the lock on it.
        subprocess.run(["cp", "-R", ".walkaway", copies[-1]], check=True)
        return run_suite(store, name, *more)

    with pytest.MonkeyPatch.context() as patch, Loopback(gate) as server:
        patch.chdir(folder)
        patch.setenv("TEST_KEY", KEY)
        write_audit(server)
        with patch.context() as briefly:
            briefly.setattr(data_checks, "run_suite", copying)
            briefly.setattr(statistics_check, "run_suite", copying)
            result = command("audit", "--json").json
        calls = set(as_keys(server.requests))
        yield SimpleNamespace(
            folder=folder, gate=gate, server=server, result=result, calls=calls, copies=copies
        )


@pytest.fixture
def scene(calm, monkeypatch):
    monkeypatch.chdir(calm.folder)
    write_settings(calm.server)
    calm.gate.open()
    calm.gate.answered.clear()
    calm.server.requests.clear()
    return calm


@contextmanager
def started(workspace):
    arguments = [sys.executable, "-m", "walkaway", "audit", "--json", "--workspace", str(workspace)]
    with subprocess.Popen(
        arguments,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background ignores Ctrl-C, and its children would too.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until_held(gate, process):
    while not gate.reached.wait(0.2):
        assert process.poll() is None, process.communicate()[1]


def statuses(workspace):
    return [run["status"] for run in command("runs", "--json", "--workspace", workspace).json["runs"]]


def assert_resumes(scene, workspace):
    scene.gate.open()
    result = command("audit", "--json", "--workspace", workspace).json
    for part in ("simulators", "conversations", "messages", "sample"):
        assert result[part] == scene.result[part]
    return result


def repeats(requests):
    return sum(Counter(as_keys(requests)).values()) - len(set(as_keys(requests)))


def test_kill_9_repeats_only_the_calls_in_flight_and_a_second_run_waits_its_turn(scene, tmp_path):
    workspace, gate = tmp_path / "workspace", scene.gate
    gate.hold(is_judging=False, after=10)
    with started(workspace) as first:
        wait_until_held(gate, first)
        with started(workspace) as second:
            assert f"Waiting for `walkaway audit` (process {first.pid}," in second.stderr.readline()
            assert statuses(workspace) == ["running"]
            time.sleep(2)  # answers of the last two seconds may be lost
            first.kill()
            first.wait()
            while scene.server.in_flight:
                time.sleep(0.01)
            gate.hold(is_judging=True, after=20)
            wait_until_held(gate, second)
            time.sleep(2)
            second.kill()
    while scene.server.in_flight:
        time.sleep(0.01)

    assert_resumes(scene, workspace)
    assert statuses(workspace) == ["crashed", "crashed", "finished"]
    assert set(as_keys(scene.server.requests)) == scene.calls
    assert (repeats(gate.answered), repeats(scene.server.requests)) == (0, 2 * CONCURRENCY)


def test_a_kill_at_any_other_step_changes_nothing(scene):
    assert len(scene.copies) == 7
    for workspace in scene.copies:
        assert_resumes(scene, workspace)
        assert statuses(workspace) == ["crashed", "finished"]


def test_ctrl_c_does_not_wait_for_calls_and_keeps_the_answers(scene, tmp_path):
    workspace = tmp_path / "workspace"
    subprocess.run(["cp", "-R", ".walkaway", workspace], check=True)
    write_settings(scene.server, "[simulators.persona]\ntemperature = 0.5")
    scene.gate.hold(is_judging=False, after=10)
    with started(workspace) as process:
        wait_until_held(scene.gate, process)
        while scene.server.in_flight < CONCURRENCY or len(scene.server.requests) < 10 + CONCURRENCY:
            time.sleep(0.01)
        report = command("report", "--json", "--workspace", workspace)
        assert report.json["run_id"] == scene.result["run_id"]
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=PATIENCE)
    assert (process.returncode, out) == (130, ""), err
    assert "Interrupted" in err
    assert "Traceback" not in err
    assert len(scene.server.requests) == 10 + CONCURRENCY

    assert_resumes(scene, workspace)
    assert statuses(workspace) == ["finished", "crashed", "finished"]
    assert repeats(scene.gate.answered) == 0


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux, to limit another process's files")
def test_a_full_disk_is_named_and_the_next_run_resumes(scene, tmp_path):
    workspace = tmp_path / "workspace"
    scene.gate.hold(is_judging=True, after=20)
    with started(workspace) as process:
        wait_until_held(scene.gate, process)
        time.sleep(2)
        kept = set(as_keys(scene.gate.answered))
        # The next write is torn: a part of it still fits.
        room = (workspace / "walkaway.duckdb.wal").stat().st_size + 100
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (room, room))
        scene.gate.open()
        out, err = process.communicate(timeout=PATIENCE)
    assert (process.returncode, out) == (1, ""), err
    assert "the disk is full" in err
    assert "Traceback" not in err

    scene.server.requests.clear()
    assert_resumes(scene, workspace)
    assert statuses(workspace) == ["crashed", "finished"]
    assert not kept & set(as_keys(scene.server.requests))


def kill_a_calling_worker(scene, killed):
    """Only among this process's own children, and only one that is waiting for this test's server."""
    scene.gate.reached.wait(PATIENCE)
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            peers = [found.raddr for found in child.net_connections() if found.raddr]
            if not killed and any(f":{peer.port}/" in scene.server.base_url for peer in peers):
                killed.append(child.pid)
                os.kill(child.pid, signal.SIGKILL)
    scene.gate.open()


def test_on_dask_a_dead_worker_loses_nothing_and_the_cap_holds(scene, tmp_path, prefect_home):
    from distributed import LocalCluster

    workspace, killed, requests = tmp_path / "workspace", [], scene.server.requests
    cap = scene.result["sample"]["probes"] + 20
    write_settings(scene.server, f"[dask]\nworkers = 2\nbatch_size = 2\n[budget]\nmax_calls = {cap}")
    scene.gate.hold(is_judging=False, after=10)
    scene.server.most_in_flight = 0
    killer = threading.Thread(target=kill_a_calling_worker, args=(scene, killed), daemon=True)
    killer.start()
    stopped = command("audit", "--workspace", workspace)
    assert (stopped.status, len(killed), f"max_calls = {cap}" in stopped.err) == (1, 1, True), stopped.err
    assert cap - CONCURRENCY <= len(requests) <= cap
    assert 0 < repeats(requests) <= CONCURRENCY
    assert scene.server.most_in_flight <= CONCURRENCY

    before = len(requests)
    on_loopback = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(
        n_workers=1, processes=False, protocol="tcp", dashboard_address=None, **on_loopback
    ) as cluster:
        write_settings(scene.server, f'[dask]\naddress = "{cluster.scheduler_address}"')
        assert_resumes(scene, workspace)
    # The first run made up for its dead worker by itself.
    assert all(map(is_judge, requests[before:]))
    assert set(as_keys(requests)) == scene.calls
    assert {headers["Authorization"] for headers in scene.server.headers} == {f"Bearer {KEY}"}

    with closing(sqlite3.connect(prefect_home / "prefect.db")) as database:
        assert database.execute("select count(*) from task_run where name = 'send calls'").fetchone()[0]
        dump = "\n".join(database.iterdump())
    assert [text for text in (KEY, "my answer", "what we offer") if text in dump] == []


def test_a_scheduler_that_cannot_be_reached_is_named(scene, tmp_path, monkeypatch):
    monkeypatch.setattr("walkaway.tasks.cluster._SECONDS_TO_CONNECT", 0.2)
    monkeypatch.delenv("TEST_KEY")  # only the workers need it
    write_settings(scene.server, f'[dask]\naddress = "tcp://127.0.0.1:{free_port()}"')
    ran = command("audit", "--workspace", tmp_path / "workspace")
    assert (ran.status, scene.server.requests) == (1, [])
    assert "Cannot reach the Dask scheduler" in ran.err
