"""How long a small command takes with no server running, against the imports that it cannot avoid."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from tests.builders import chat, is_judge, judge, models_at, write_logs
from tests.loopback import Loopback

IMPORTS = ["-c", "from prefect import flow, task; import pandas, duckdb"]
STAGES = ("resisting", "engaging", "considering")
ROUNDS = 3


def seconds(*arguments: str) -> float:
    variables = {name: value for name, value in os.environ.items() if name != "PREFECT_API_URL"}
    started = time.perf_counter()
    subprocess.run([sys.executable, *arguments], env=variables, check=True, capture_output=True)
    return time.perf_counter() - started


def write_chats(count: int) -> str:
    chats = [chat(f"c{n}", paid=n % 2 == 0) for n in range(count)]
    for n, message in enumerate(message for one in chats for message in one["messages"][1::2]):
        message["content"] += f" {STAGES[n % 7 % 3]}"
    return write_logs("logs.jsonl", chats)


def report(title: str, first: float, rounds: list[tuple[float, float]]) -> None:
    imports, again = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"{title}: {again:.1f} s, {again / imports:.1f} times the imports ({imports:.1f} s)"
        f"; the first took {first:.1f} s"
    )


def main() -> None:
    ingest, audit = (["-m", "walkaway", command, "logs.jsonl"] for command in ("ingest", "audit"))
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_chats(11)
        first = seconds(*ingest)
        report("unchanged ingest", first, [(seconds(*IMPORTS), seconds(*ingest)) for _ in range(ROUNDS)])

    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        Loopback(lambda body: judge(body) if is_judge(body) else "Still considering") as server,
    ):
        write_chats(1000)
        Path("walkaway.toml").write_text(models_at(server))
        first = seconds(*audit)
        report(
            "unchanged audit of 1,000", first, [(seconds(*IMPORTS), seconds(*audit)) for _ in range(ROUNDS)]
        )


if __name__ == "__main__":
    main()
