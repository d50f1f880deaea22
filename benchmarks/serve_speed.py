"""How many turns `walkaway simulator serve` answers in a second of its own CPU time.

python -m benchmarks.serve_speed SETTINGS FILE [FILE ...] [--conversations 200]

The settings name the logs whose conversations are put to each simulator file, turn by turn and once only. Each file
gets a new server, which has therefore seen none of their words. The backbone is a test endpoint that answers at once.
"""

import argparse
import asyncio
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import aiohttp
import psutil

from tests.builders import loaded
from tests.loopback import Loopback
from walkaway.ingestion.conversations import Conversation, read_named_conversations
from walkaway.simulators.simulator_file import read_file

CALLERS = 16
WARM_UP = 5  # conversations, which load what the first request needs
ROLES = {"agent": "user", "customer": "assistant"}


async def replay(base_url: str, conversations: list[Conversation]) -> int:
    """Returns how many turns were answered."""

    async def play(conversation: Conversation) -> int:
        messages = [{"role": ROLES[turn.speaker], "content": turn.text} for turn in conversation.turns]
        ends = [end for end, message in enumerate(messages, 1) if message["role"] == "user"]
        for end in ends:
            body = {"messages": messages[:end], "seed": end, "walkaway": {"profile": conversation.profile}}
            async with session.post(f"{base_url}/chat/completions", json=body) as response:
                await response.read()
        return len(ends)

    connector = aiohttp.TCPConnector(limit=CALLERS)
    async with aiohttp.ClientSession(connector=connector, raise_for_status=True) as session:
        return sum(await asyncio.gather(*map(play, conversations)))


def measure(file: Path, conversations: list[Conversation], backbone: Loopback, folder: Path) -> str:
    settings, name = folder / "serve.toml", read_file(file).settings.model or "backbone"
    settings.write_text(f'[models.{name}]\nbase_url = "{backbone.base_url}"\nmodel = "any"\n')
    serve = [
        sys.executable,
        "-m",
        "walkaway",
        "simulator",
        "serve",
        file,
        "--config",
        settings,
        "--port",
        "0",
    ]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            base_url = next(found[0] for line in server.stdout if (found := re.search(r"http\S+/v1", line)))
            asyncio.run(replay(base_url, conversations[:WARM_UP]))
            process = psutil.Process(server.pid)
            before = sum(process.cpu_times()[:2])
            turns = asyncio.run(replay(base_url, conversations[WARM_UP:]))
            seconds = sum(process.cpu_times()[:2]) - before
        finally:
            server.terminate()
    return f"{file.name}: {turns:,} turns in {seconds:.1f} CPU seconds, {turns / seconds:.0f} a second"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("settings")
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--conversations", type=int, default=200)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, Loopback(lambda _: "Could you tell me more?") as backbone:
        with loaded(config=arguments.settings, workspace=Path(name) / "workspace") as context:
            query = "select conversation_id from conversations order by all limit ?"
            rows = context.store.execute(query, WARM_UP + arguments.conversations).fetchall()
            named = read_named_conversations(context.store, context.settings, [row[0] for row in rows])
        for file in arguments.files:
            print(measure(file, list(named.values()), backbone, Path(name)), flush=True)


if __name__ == "__main__":
    main()
