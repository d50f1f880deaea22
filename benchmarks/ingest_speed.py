"""Ingest, cut and checks against DuckDB's bare load of the same file. Each figure has a process of its own.

python -m benchmarks.ingest_speed [--messages 1000000] [--format jsonl] [--no-large]
"""

import argparse
import json
import resource
import shutil
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.resources import files
from multiprocessing import get_context
from pathlib import Path

import duckdb

from walkaway.store.database import open_store

MESSAGES_A_CHAT = 16
MESSAGES = f"""
    with chats as (
        select range as n, timestamp '2025-01-01' + to_seconds(range * 20) as began_at from range($first, $last)
    )
    select
        n,
        k,
        'chat-' || lpad(n::varchar, 9, '0') as conversation_id,
        'customer' || (n - if(n % 4 = 0, 9001, 0)) || '@example.com' as customer_id,
        strftime(began_at + to_seconds(k * 30), '%Y-%m-%dT%H:%M:%SZ') as timestamp,
        if(k % 2 = 0, 'assistant', 'user') as role,
        substr($text, (1 + hash(n, k) % 3000)::int, (30 + hash(k, n) % 130)::int) || ' ' || hash(n, k) % 9973 as content
    from chats, range({MESSAGES_A_CHAT}) as turns(k)
"""


def write_inputs(folder: Path, name: str, first: int, last: int, form: str) -> None:
    """Chats `first` to `last`, cut from the synthetic sample's text. Three in ten pay, during or after the chat."""
    lines = (files("walkaway.sample") / "logs.jsonl").read_text(encoding="utf-8").splitlines()[:60]
    text = " ".join(m["content"] or "" for line in lines for m in json.loads(line)["messages"])[:3200]
    for part in ("logs", "payments"):
        (folder / part).mkdir(exist_ok=True)
    with duckdb.connect(config={"temp_directory": str(folder / "spill")}) as scratch:
        scratch.execute("set enable_progress_bar = false")
        scratch.execute(f"create table made as {MESSAGES}", {"text": text, "first": first, "last": last})
        logs = "select * exclude (n, k) from made order by n, k"
        if form == "jsonl":
            logs = """
                select conversation_id as id, customer_id, {'age': 20 + n % 50} as profile,
                    list({'role': role, 'content': content, 'timestamp': timestamp} order by k) as messages
                from made group by n, conversation_id, customer_id order by n
            """
        scratch.execute(f"copy ({logs}) to '{folder}/logs/{name}.{form}'")
        scratch.execute(f"""
            copy (
                select if(n % 2 = 0, conversation_id, null) as conversation_id, customer_id, timestamp as paid_at,
                    49 as amount, 'succeeded' as status
                from made where hash(n) % 10 < 3 and k = 10 + n % 6
            ) to '{folder}/payments/{name}.csv'
        """)


def bare_load(folder: Path, form: str) -> float:
    (folder / "bare.duckdb").unlink(missing_ok=True)
    started = time.perf_counter()
    with duckdb.connect(folder / "bare.duckdb") as connection:
        connection.execute(
            f"set enable_progress_bar = false; create table logs as from '{folder}/logs/all.{form}'"
        )
    return time.perf_counter() - started


def our_load(folder: Path) -> tuple[float, float, int]:
    """The steps of the ingest flow, from opening the store to closing it. Returns seconds, peak GB and messages."""
    import pandas as pd

    from walkaway.core.job import prepare_job
    from walkaway.core.progress import Progress
    from walkaway.engine.context import open_context
    from walkaway.ingestion.counts import account
    from walkaway.ingestion.loader import load_inputs
    from walkaway.ingestion.misreading import reading_warnings
    from walkaway.ingestion.truncation import truncate
    from walkaway.store.data_checks import check_ingest, check_truncation
    from walkaway.store.expectation_suites import run_suite

    # Start-up: Great Expectations loads on its first use.
    warm = {
        "id": "",
        "probes_unaccounted": 0,
        "delta_disagreement": 0,
        "has_reversed_interval": False,
        "p_value": 1,
    }
    with open_store(folder / "warm.duckdb") as store:
        run_suite(store, "stats", pd.DataFrame([warm]))
    job = prepare_job(folder / "logs", folder / "payments", workspace=folder / "workspace")
    started = time.perf_counter()
    with open_context(job, "benchmark", Progress()) as context:
        load_inputs(context.store, job, "gather")
        check_ingest(context.store)
        truncate(context.store, job)
        check_truncation(context.store, job.settings)
        reading_warnings(context.store)
        messages = account(context.store, job).messages.read
    return time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, messages


def alone(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=1_000_000)
    parser.add_argument("--format", default="jsonl", choices=("jsonl", "csv"))
    parser.add_argument("--no-large", action="store_true", help="leave out the tenfold load and its night")
    arguments = parser.parse_args()
    chats, form = arguments.messages // MESSAGES_A_CHAT, arguments.format

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        alone(write_inputs, folder, "all", 0, chats, form)
        rounds = []
        for _ in range(3):
            shutil.rmtree(folder / "workspace", ignore_errors=True)
            rounds.append((alone(bare_load, folder, form), *alone(our_load, folder)))
        bare, small, peak, messages = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"{messages:,} as {form}: {small:.2f} s, bare {bare:.2f} s, ratio {small / bare:.1f}, {peak:.2f} GB",
            flush=True,
        )
        if arguments.no_large:
            return

        shutil.rmtree(folder / "workspace")
        alone(write_inputs, folder, "all", 0, 10 * chats, form)
        large, peak, messages = alone(our_load, folder)
        print(
            f"{messages:,} messages: {large:.1f} s, {large / small:.1f} times the first, {peak:.2f} GB",
            flush=True,
        )
        alone(write_inputs, folder, "night", 10 * chats, 10 * chats + chats // 10, form)
        night, _, messages = alone(our_load, folder)
        print(f"A night that brings it to {messages:,}: {night:.2f} s, {night / large:.1%} of the full load")


if __name__ == "__main__":
    main()
