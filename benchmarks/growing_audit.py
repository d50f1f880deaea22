"""How often a growing audit's verdict is right, and how many simulator calls it takes, on seeded synthetic logs.

python -m benchmarks.growing_audit [--audits 100] [--coverage 400] [--seed 6]

Every real turn is labelled, as with the embedded perceiver. The logs hold about 2,900 conversations.
"""

import argparse
from collections.abc import Iterator, Sequence
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
import pandas as pd

from benchmarks.synthetic_world import (
    FIXED_SIMULATORS,
    MOST_TURNS,
    SIMULATORS,
    Audit,
    draw_probes,
    true_figures,
    with_text,
)
from walkaway.core.job import Job
from walkaway.core.progress import Progress
from walkaway.core.settings.bounds import Criteria
from walkaway.core.settings.kinds import simulator_settings
from walkaway.core.settings.method import Probes, Sample
from walkaway.criteria.verdict import judge
from walkaway.engine.audit.analysis import Analysis
from walkaway.engine.audit.frames import Evidence
from walkaway.engine.audit.plan import audit_loaded
from walkaway.engine.context import RunContext, open_context
from walkaway.engine.participants import build_participants
from walkaway.engine.probes.sample_counts import Sampled
from walkaway.engine.runner import Runner
from walkaway.report.publishing import drop_examples
from walkaway.stats.bootstrap import Estimate
from walkaway.stats.looks import Look
from walkaway.stats.predictor import predict_turns

CUSTOMERS = 2000
RESAMPLES = 1000  # a tenth of an audit's, for time


class Logs:
    def __init__(self, random: np.random.Generator, has_text: bool = True) -> None:
        turns = draw_probes(random, CUSTOMERS, spot=MOST_TURNS)
        turns = with_text(random, turns) if has_text else turns
        self.conversations = turns.drop_duplicates("conversation").sample(frac=1, random_state=random)
        self.long = self.conversations[~self.conversations["is_short"]]
        self.buyer_share = float(self.long["is_buyer"].mean())
        every = (
            Audit(turns, self.buyer_share).pairs(SIMULATORS[0]).assign(is_positioned=turns["position"] > 0)
        )
        self.turns = predict_turns(every[:0], every, self.buyer_share, 0)

        # As sql/probes/chosen.sql draws them for a growing audit.
        lots = pd.Series(random.random(len(turns)), turns.index)[turns["position"] == 0].groupby(
            turns["conversation"]
        )
        others, spot = lots.transform("size"), Probes().spot
        weight = (others / 5).clip(lower=max(len(others) / len(self.conversations), spot)) / spot
        drawn = others / weight + lots.transform(lambda _: random.random())
        weight = (weight * (lots.rank() <= drawn)).reindex(turns.index, fill_value=1)
        self.probes = turns.assign(spot_weight=weight)[weight > 0]

    def sample(self, per_outcome: int) -> Audit:
        weights = {}
        for is_buyer, outcome in self.conversations.groupby("is_buyer"):
            rate = min(1, per_outcome / (self.long["is_buyer"] == is_buyer).sum())
            for _, stratum in outcome.groupby("is_short"):
                drawn = stratum["conversation"][: round(rate * len(stratum))]
                weights |= dict.fromkeys(drawn, len(stratum) / max(len(drawn), 1))
        probes = self.probes[self.probes["conversation"].isin(weights)]
        weighted = probes["spot_weight"] * probes["conversation"].map(weights)
        return Audit(probes.assign(spot_weight=weighted), self.buyer_share)


class SyntheticRunner(Runner):
    """Takes the audit's own plan. The sample comes from the synthetic logs, already answered and labelled."""

    def __init__(self, context: RunContext, logs: Logs, random: np.random.Generator) -> None:
        super().__init__(context, drop_examples)
        self.logs, self.random = logs, random
        self.calls: dict[str, int] = {}

    def step(self, name, function, /, *args, **kwargs):
        if name == "choose probes":
            self.audit = self.logs.sample(args[0].per_outcome)
            drawn = self.audit.probes[~self.audit.probes["is_short"]].drop_duplicates("conversation")
            buyers = int(drawn["is_buyer"].sum())
            return Sampled(buyers, len(drawn) - buyers, 0, len(self.audit.probes), {}, [], 1)
        return self._judged(*args) if name == "measure the simulators" else []

    def _judged(self, buyer_share: float, names: Sequence[str], look: Look) -> Analysis:
        self.calls |= dict.fromkeys(names, len(self.audit.probes))
        pairs, seed = pd.concat(map(self.audit.pairs, names)), int(self.random.integers(2**31))
        probes = Evidence(pairs, buyer_share, seed, self.logs.turns).probes(names, Criteria(), RESAMPLES)
        return Analysis({name: judge(probes[name], look) for name in names})


def grow(random: np.random.Generator, names: Sequence[str]) -> Iterator[tuple[str, str, int]]:
    """Each simulator, with its verdict and its calls."""
    logs = Logs(random)
    buyers = int(logs.long["is_buyer"].sum())
    counts = SimpleNamespace(buyers=buyers, non_buyers=len(logs.long) - buyers)
    simulators = dict.fromkeys(names, simulator_settings({"model": "embedded"}))
    with TemporaryDirectory() as folder:
        job = Job.for_reading(folder).with_settings(
            simulators=simulators, sample=Sample(conversations="auto")
        )
        with open_context(job, "audit", Progress(), build_participants(job.settings)) as context:
            run = SyntheticRunner(context, logs, random)
            parts = audit_loaded(run, SimpleNamespace(conversations=counts, buyer_share=logs.buyer_share), [])
    for name, result in parts.analysis.simulators.items():
        yield name, result.verdict, run.calls[name]


def coverage(audits: int, seed: int) -> pd.Series:
    """How often marginal bias's narrowed 95% interval holds the truth, by the number of conversations."""
    truth, rows = true_figures(np.random.default_rng(0), rounds=5), []
    for number in range(audits):
        logs = Logs(np.random.default_rng([seed, 1, number]), has_text=False)
        name = FIXED_SIMULATORS[number % len(FIXED_SIMULATORS)]
        for conversations in (200, 1000):
            evidence = Evidence(
                logs.sample(conversations // 2).pairs(name), logs.buyer_share, number, logs.turns
            )
            bias = Estimate.of(evidence.probes([name], Criteria(), RESAMPLES)[name].figures.marginal_bias)
            rows.append((conversations, bias.low <= truth[name]["marginal_bias"] <= bias.high))
    return pd.DataFrame(rows, columns=["conversations", "covers"]).groupby("conversations")["covers"].mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"audits": 100, "coverage": 400, "seed": 6}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    arguments = parser.parse_args()
    if arguments.audits:
        randoms = (np.random.default_rng([arguments.seed, number]) for number in range(arguments.audits))
        rows = [row for random in randoms for row in grow(random, SIMULATORS)]
        ends = pd.DataFrame(rows, columns=["simulator", "verdict", "calls"]).groupby("simulator")
        shares = ends["verdict"].value_counts(normalize=True).unstack(fill_value=0)
        print(shares.join(ends["calls"].agg(["mean", "median"]).add_suffix(" calls")).round(2).to_string())
    if arguments.coverage:
        print(coverage(arguments.coverage, arguments.seed).round(3).to_string())


if __name__ == "__main__":
    main()
