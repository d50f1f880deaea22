"""The backtest's two rankings by lift, on chats with bots that people rated.

python -m benchmarks.agent_lift ../shared/data/rated-bots
python -m benchmarks.agent_lift ../shared/data/dstc9

Nothing is sold there, so no turn is labelled. Each chat is cut after ten exchanges, and a rating above the median
counts as a sale.
"""

import json
import sys
from pathlib import Path
from statistics import fmean, median, pstdev
from tempfile import TemporaryDirectory

from scipy.stats import kendalltau

from tests.builders import drop_examples, in_run, loaded, write_logs
from walkaway.commands.backtest.held_out import choose_agents, held_out_turns
from walkaway.commands.backtest.lifts import played_lifts, replayed_lifts
from walkaway.engine.provenance import prepare_models
from walkaway.engine.runner import Runner

SETTINGS = '[probes]\nspot = 0\n[converse]\nopenings = 50\n[simulators.gated]\nkind = "gated"\n'


def rated_chats(folder: Path) -> list[dict]:
    lines = (line for file in sorted(folder.glob("*.jsonl")) for line in file.read_bytes().splitlines())
    chats = list(map(json.loads, lines))
    usual = median(chat.get("rating", 0) for chat in chats)
    for chat in chats:
        chat.setdefault("paid", chat.pop("rating", 0) > usual)
        chat["messages"] = chat["messages"][:20]
    return chats


def main(folder: Path, scratch: Path) -> None:
    logs = write_logs(scratch / "logs.jsonl", rated_chats(folder))
    (scratch / "walkaway.toml").write_text(SETTINGS)
    with loaded(logs, config=scratch / "walkaway.toml", workspace=scratch / "workspace") as opened:
        context = in_run(opened)
        agents = choose_agents(context, "agent", 3000, has_outcomes=True).unlabelled()
        prepare_models(context)
        run = Runner(context, drop_examples)
        held_out = [
            (own, fits) for turns, fits in held_out_turns(context, agents) for own in agents.of(turns)
        ]
        real = [fmean(chat.is_buyer for chat in own) for own, _ in held_out]
        ways = {
            "real turns": lambda own, fits: replayed_lifts(context, own, fits),
            "whole conversations": lambda own, fits: played_lifts(run, "gated", own, fits),
        }
        for way, lifts_of in ways.items():
            lifts = [fmean(lifts_of(own, fits).values()) for own, fits in held_out]
            tau, spread = kendalltau(real, lifts).statistic, pstdev(lifts) / pstdev(real)
            print(f"{way}: {len(real)} agents, tau {tau:.2f}, spread {spread:.0%}", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
