"""A whole audit of about 10,000 calls against other ways to make them, and then the same audit again.

python -m benchmarks.call_speed [--inspect-python PYTHON_WITH_INSPECT_AI]

Rates are taken at the endpoint, from the first request to the last reply. For the audit that takes in the
cache, the Prefect tasks and the check between simulating and perceiving.
"""

import argparse
import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.call_rivals import CONCURRENCY
from tests.builders import chat, is_judge, judge, models_at, write_logs
from tests.loopback import Loopback
from walkaway.core.turns import STAGES
from walkaway.runtime.server import free_port, server_process, wait_until_ready

SECONDS_A_CALL = 0.2
CONVERSATIONS = 668  # 15 calls each


class TimedEndpoint(Loopback):
    def __init__(self) -> None:
        super().__init__(self._respond)
        self.times: list[float] = []

    async def _respond(self, body: dict) -> str:
        self.times.append(time.perf_counter())
        await asyncio.sleep(SECONDS_A_CALL)
        number = body.get("seed") or 0
        return judge(body) if is_judge(body) else f"I am {STAGES[number % 5]}, says customer {number}"

    def rate(self) -> tuple[int, float]:
        times, self.times = self.times, []
        self.requests.clear()
        self.headers.clear()
        return len(times), len(times) / (times[-1] + SECONDS_A_CALL - times[0])


def run(*command: object, environment: dict[str, str]) -> tuple[float, str]:
    started = time.perf_counter()
    ran = subprocess.run(
        list(map(str, command)), env=environment, capture_output=True, text=True, check=False
    )
    assert ran.returncode == 0, ran.stderr
    return time.perf_counter() - started, ran.stdout


def write_audit(folder: Path, endpoint: Loopback) -> list[object]:
    chats = [chat(f"c{number}", 10, paid=number % 2 == 0) for number in range(CONVERSATIONS)]
    for number, found in enumerate(chats):
        for place, message in enumerate(found["messages"][1::2]):
            message["content"] += f", {STAGES[(number * place + number // 7) % 5]}"
    settings = models_at(endpoint, "[probes]\nspot = 0").replace(
        "retries = 0", f"concurrency = {CONCURRENCY}"
    )
    (folder / "walkaway.toml").write_text(settings)
    logs = write_logs(folder / "logs.jsonl", chats)
    return [
        "audit",
        logs,
        "--config",
        folder / "walkaway.toml",
        "--workspace",
        folder / "workspace",
        "--json",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inspect-python", help="a Python that has inspect-ai and openai installed")
    parser.add_argument("--rival-calls", type=int, default=2000, help="calls for the slower rivals")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name, TimedEndpoint() as endpoint:
        folder, port = Path(name), free_port()
        with server_process(folder / "prefect", port, password=None) as server:
            wait_until_ready(server, port, folder / "prefect")
            environment = os.environ | {
                "PREFECT_API_URL": f"http://127.0.0.1:{port}/api",
                "PREFECT_HOME": name,
            }
            audit = [sys.executable, "-m", "walkaway", *write_audit(folder, endpoint)]

            def rival(kind: str, calls: int, python: str = sys.executable) -> float:
                return run(
                    python,
                    "-m",
                    "benchmarks.call_rivals",
                    kind,
                    endpoint.base_url,
                    calls,
                    environment=environment,
                )[0]

            run(*audit, environment=environment)
            calls, ours = endpoint.rate()
            rival("bare", calls)
            _, bare = endpoint.rate()
            print(
                f"{calls:,} calls: {ours:.0f} a second, bare loop {bare:.0f}, {ours / bare:.0%}", flush=True
            )

            rounds = [(*run(*audit, environment=environment), rival("empty", 0)) for _ in range(3)]
            again, empty = (statistics.median(found[place] for found in rounds) for place in (0, 2))
            made = sum(json.loads(found[1])["calls"]["made"] for found in rounds) + len(endpoint.times)
            print(
                f"Again: {made} calls, {again:.1f} s, empty flow {empty:.1f} s, ratio {again / empty:.1f}",
                flush=True,
            )

            # Last, since one task per call leaves the server busy for a long while.
            for kind, python in (("inspect", arguments.inspect_python), ("prefect", sys.executable)):
                if python and arguments.rival_calls:
                    rival(kind, arguments.rival_calls, python)
                    calls, rate = endpoint.rate()
                    print(f"{kind}, {calls:,} calls: {rate:.0f} a second, {rate / bare:.0%}", flush=True)


if __name__ == "__main__":
    main()
