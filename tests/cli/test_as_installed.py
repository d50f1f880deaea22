"""The command in a process of its own, as a user runs it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.builders import chat, write_logs
from walkaway.core.settings.models import DEFAULT_WEIGHTS
from walkaway.llm.gguf_file import as_gguf
from walkaway.perceivers.embedded_perceiver import EmbeddedPerceiver

# Loaded by every Python process that the command starts, the Prefect server's too.
WATCHER = """
import os, sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        address = arguments[1] if event == "socket.connect" else arguments
        with open(os.environ["WATCHED_HOSTS"], "a") as hosts:
            hosts.write(f"{address[0]}\\n")
        if address[0] not in ("127.0.0.1", b"127.0.0.1"):
            raise OSError("only loopback is allowed in this test")

sys.addaudithook(watch)
"""


def test_the_embedded_models_audit_with_no_key_no_server_and_no_other_host(tmp_path):
    # The one use of the network, which is the user's own wish: fetching the weights.
    assert as_gguf(DEFAULT_WEIGHTS).exists()
    assert EmbeddedPerceiver().model.identity
    Path("sitecustomize.py").write_text(WATCHER)
    Path("walkaway.toml").write_text(
        "[probes]\npositions = [60]\nspot = 0\n[simulators.tiny]\nmax_tokens = 16"
    )
    write_logs("logs.jsonl", [chat("a", 3, paid=True), chat("b", 3, paid=False)])
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "WATCHED_HOSTS": str(tmp_path / "hosts")}

    command = [sys.executable, "-m", "walkaway", "audit", "logs.jsonl", "--json"]
    ran = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    assert ran.returncode == 0, ran.stderr
    assert "Traceback" not in ran.stderr
    result = json.loads(ran.stdout)
    assert result["simulators"]["tiny"]["paired_probes"] >= 1
    assert Path(result["report"]).read_text().count("small stand-in") == 2
    assert set(Path("hosts").read_text().split()) == {"127.0.0.1"}
    assert Path(".walkaway").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("argument", ["--help", "runs"])
def test_a_quick_command_imports_no_heavy_package(argument):
    command = [sys.executable, "-X", "importtime", "-m", "walkaway", argument]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "typer" in imported
    heavy = (
        "prefect duckdb pandas pyarrow numpy scipy statsmodels sklearn openai great_expectations matplotlib"
    )
    assert not imported & set(heavy.split())
