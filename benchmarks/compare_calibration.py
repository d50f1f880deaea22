"""How often `compare` gives each verdict, on seeded synthetic customers for whom the truth is known.

python -m benchmarks.compare_calibration [--runs 200]

The sample's growth and the verdict are the product's own, at the default settings.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import pandas as pd

from walkaway.core.settings.agents import Converse
from walkaway.stats.sales import judge_sales, sizes_to_play


@dataclass(frozen=True)
class World:
    openings: int = 2000
    conversion: float = 0.5  # of the baseline
    price_spread: float = 0.0  # the standard deviation of the prices' logarithm
    shared: float = 0.0  # the share of pairs in which the agents' own chance plays no part
    lost: float = 0.0  # of the candidate's conversations, and only those that it would not have sold in


WORLDS = {
    "no prices, nothing shared": World(),
    "no prices, 150 openings": World(openings=150, shared=0.7),
    "one in ten buys": World(conversion=0.1, shared=0.7),
    "prices as in Craigslist": World(600, 0.7, price_spread=1.5, shared=0.7),
    "the candidate fails on non-buyers": World(shared=0.7, lost=0.1),
}
CANDIDATES = {"a copy": 1.0, "a tenth less": 0.9, "a fifth less": 0.8}


def compare_once(world: World, kept: float, random: np.random.Generator) -> tuple[str, int]:
    """The verdict on a candidate that closes `kept` of the baseline's sales, and the conversations that it took."""
    settings = Converse()
    looks = list(sizes_to_play(settings.openings, settings.trials, settings.doublings, world.openings))
    shape = (world.openings, max(trials for *_, trials in looks))
    keenness = random.beta(4 * world.conversion, 4 * (1 - world.conversion), (world.openings, 1))
    prices = np.broadcast_to(random.lognormal(0, world.price_spread, (world.openings, 1)), shape)
    draws = random.random(shape)
    own_draws = np.where(random.random(shape) < world.shared, draws, random.random(shape))
    is_sold = (own_draws < keenness) & (random.random(shape) < kept)
    is_lost = ~is_sold & (random.random(shape) < world.lost)
    columns = {
        "conversation_id": np.indices(shape)[0],
        "baseline": prices * (draws < keenness),
        "candidate": np.where(is_lost, np.nan, prices * is_sold),
        "most": prices,
    }
    for look, count, trials in looks:
        pairs = pd.DataFrame({name: values[:count, :trials].ravel() for name, values in columns.items()})
        verdict = judge_sales(
            pairs.assign(customer_id=pairs["conversation_id"]), look, settings.margin
        ).verdict
        if verdict != "inconclusive":
            break
    return verdict, len(pairs)


def verdicts(world: World, kept: float, runs: int) -> pd.DataFrame:
    found = [compare_once(world, kept, np.random.default_rng([7, number])) for number in range(runs)]
    return pd.DataFrame(found, columns=["verdict", "conversations"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    runs, rows = parser.parse_args().runs, {}
    for name, world in WORLDS.items():
        for candidate, kept in CANDIDATES.items():
            found = verdicts(world, kept, runs)
            shares = found["verdict"].value_counts(normalize=True)
            rows[name, candidate] = {**shares, "median conversations": found["conversations"].median()}
    print(pd.DataFrame(rows).T.fillna(0).to_string())


if __name__ == "__main__":
    main()
