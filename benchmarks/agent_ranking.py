"""Backtests on made-up agents of known skill, and on real logs whose chats are grouped by how much the agent writes.

python -m benchmarks.agent_ranking                           # made-up agents, for three seeds
python -m benchmarks.agent_ranking examples/craigslist.toml  # real logs
"""

import json
import sys
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.agent_world import agent_chat
from tests.builders import command, in_run, judge, loaded, models_at, write_logs
from tests.loopback import Loopback
from walkaway.engine.probes.whole_conversations import draw_conversations
from walkaway.simulators.messages import as_history

SKILLS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
GROUPS = 5


def backtest(chats: list[dict], settings: str, folder: Path) -> str:
    (folder / "walkaway.toml").write_text(settings)
    logs = write_logs(folder / "logs.jsonl", chats)
    options = ("--config", folder / "walkaway.toml", "--workspace", folder / "backtest", "--json")
    result = command("simulator", "backtest", logs, "--by", "agent", *options).json
    shown = {key: result[key] for key in ("kendall_tau", "baseline_tau", "verdict", "payment")}
    return json.dumps(
        shown | {"bought": [round(agent["bought"]["estimate"], 2) for agent in result["agents"]]}
    )


def made_up(seed: int, folder: Path) -> str:
    with Loopback(judge) as server:
        chats = [agent_chat(number, skill, seed) for skill in SKILLS for number in range(250)]
        return backtest(chats, models_at(server), folder)


def real(config: str, folder: Path) -> str:
    with loaded(config=config, workspace=folder / "loaded") as context:
        conversations, settings = draw_conversations(in_run(context), "all"), context.settings
    conversations.sort(
        key=lambda one: fmean([len(turn.text) for turn in one.turns if turn.speaker == "agent"])
    )
    chats = [
        {
            "id": one.conversation_id,
            "customer_id": one.customer_key,
            "paid": one.is_buyer,
            "profile": one.profile,
            "attributes": {"agent": f"length {1 + place * GROUPS // len(conversations)}"},
            "messages": as_history(one.turns),
        }
        for place, one in enumerate(conversations)
    ]
    kept = f"[profile]\nfields = {json.dumps(settings.profile.fields)}\n[probes]\nspot = {settings.probes.spot}\n"
    return backtest(chats, kept, folder)


if __name__ == "__main__":
    for case in sys.argv[1:] or (1, 2, 3):
        with TemporaryDirectory() as scratch:
            print(case, (made_up if isinstance(case, int) else real)(case, Path(scratch)), flush=True)
