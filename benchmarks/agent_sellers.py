"""What `gated` buys from an imitation of the logs' own agents, and from each seller in some Python files.

python -m benchmarks.agent_sellers examples/craigslist.toml 700 benchmarks/agent_scripts.py
python -m benchmarks.agent_sellers examples/persuasion-for-good.toml 400
"""

import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from tests.builders import drop_examples, in_run, loaded
from walkaway.engine.fit_steps import fit_simulators
from walkaway.engine.pressure.sellers import imitating, play_script, sales_of
from walkaway.engine.probes.openings import labelled_openings
from walkaway.engine.probes.played import Script
from walkaway.engine.runner import Runner
from walkaway.simulators.messages import as_history

SELLERS_OPENINGS = 200


def as_script(seller: Callable) -> Script:
    return lambda real, conversation, _: seller(as_history(conversation.turns), real.profile)


def main(config: str, openings: int, files: list[str], workspace: Path) -> None:
    with loaded(config=config, workspace=workspace) as context:
        run = Runner(in_run(context), drop_examples)
        real = labelled_openings(run, openings)
        fits = fit_simulators(run.context, real)
        print(f"real: {fmean(chat.is_buyer for chat in real):.1%} of {len(real)} bought")
        sellers = {"imitation": imitating(fits.conversations)}
        for file in files:
            found = runpy.run_path(file, run_name="sellers").items()
            own = {name: value for name, value in found if getattr(value, "__module__", "") == "sellers"}
            sellers |= {f"{Path(file).stem}.{name}": as_script(own[name]) for name in own if name[0] != "_"}
        for name, script in sellers.items():
            met = real if name == "imitation" else real[:SELLERS_OPENINGS]
            played = play_script(run, name, script, "gated", met, fits)
            revenue = fmean(
                (chat.standing.price or 0) / (chat.profile.get("listed_price") or 1) for chat in played
            )
            cut_off = fmean(chat.standing.outcome == "cut_off" for chat in played)
            print(
                f"{name}: {sales_of(played).mean():.1%} bought, {cut_off:.1%} cut off, revenue {revenue:.2f}",
                flush=True,
            )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(sys.argv[1], int(sys.argv[2]), sys.argv[3:], Path(scratch))
