"""Other ways to make the same calls. Each runs in a process of its own.

python -m benchmarks.call_rivals bare|prefect|inspect|empty BASE_URL CALLS
"""

import asyncio
import sys
import tempfile

CONCURRENCY = 64


def messages(number: int) -> list[dict[str, str]]:
    return [{"role": "user", "content": f"Call {number}. " + "Some words of a sales chat. " * 40}]


def bare(base_url: str, calls: int) -> None:
    from openai import AsyncOpenAI, DefaultAioHttpClient

    async def call_all() -> None:
        numbers = iter(range(calls))

        async def work() -> None:
            for number in numbers:
                await client.chat.completions.create(model="backbone", messages=messages(number))

        async with AsyncOpenAI(
            base_url=base_url, api_key="none", http_client=DefaultAioHttpClient()
        ) as client:
            await asyncio.gather(*(work() for _ in range(CONCURRENCY)))

    asyncio.run(call_all())


def prefect(base_url: str, calls: int) -> None:
    from openai import OpenAI
    from prefect import flow, task
    from prefect.task_runners import ThreadPoolTaskRunner

    client = OpenAI(base_url=base_url, api_key="none")

    @task
    def call(number: int) -> None:
        client.chat.completions.create(model="backbone", messages=messages(number))

    @flow(task_runner=ThreadPoolTaskRunner(max_workers=CONCURRENCY))
    def one_task_per_call() -> None:
        call.map(range(calls)).result()

    one_task_per_call()


def inspect(base_url: str, calls: int) -> None:
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample

    samples = [Sample(input=messages(number)[0]["content"]) for number in range(calls)]
    with tempfile.TemporaryDirectory() as logs:
        (log,) = eval(
            Task(dataset=samples),
            model="openai-api/loopback/backbone",
            model_base_url=base_url,
            model_args={"api_key": "none"},
            max_connections=CONCURRENCY,
            display="none",
            log_dir=logs,
        )
    assert log.status == "success", log.error


def empty(base_url: str, calls: int) -> None:
    """No call: an empty flow, and the imports of the packages that the pipeline is built on."""
    import duckdb, great_expectations, openai, pandas, pyarrow, scipy.stats, statsmodels.api  # noqa: E401, F401, I001
    from prefect import flow

    flow(name="empty")(lambda: None)()


if __name__ == "__main__":
    {"bare": bare, "prefect": prefect, "inspect": inspect, "empty": empty}[sys.argv[1]](
        sys.argv[2], int(sys.argv[3])
    )
