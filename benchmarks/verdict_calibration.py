"""How often the intervals cover the truth, and how often the verdict is right, on seeded synthetic audits.

python -m benchmarks.verdict_calibration [--coverage 4000] [--verdicts 300] [--conversations 1000]
"""

import argparse
from collections import Counter

import numpy as np
import pandas as pd

from benchmarks.synthetic_world import SIMULATORS, draw_audit, true_figures
from walkaway.core.settings.bounds import Criteria
from walkaway.core.settings.method import Sample
from walkaway.stats.bootstrap import Estimate, Resampler
from walkaway.stats.figures import compute_figures
from walkaway.stats.pairs import prepare_pairs
from walkaway.stats.verdict import judge
from walkaway.workflows.audit.analysis import prepared_frames

CONVERSATIONS = int(Sample().conversations)
RESAMPLES = 2000  # a fifth of an audit's, for time


def coverage(
    audits: int, truth: dict[str, dict[str, float]], conversations: int = CONVERSATIONS
) -> dict[str, float]:
    """The simulators take turns, so each audit is independent of the others."""
    covered: Counter[str] = Counter()
    for number in range(audits):
        audit, name = (
            draw_audit(np.random.default_rng([1, number]), conversations),
            SIMULATORS[number % len(SIMULATORS)],
        )
        frame = prepare_pairs(audit.pairs(name)).assign(predicted_depth=0.0)
        figures = compute_figures(frame, audit.buyer_share, Resampler(frame, number, RESAMPLES))
        for figure, true in truth[name].items():
            found = Estimate.of(getattr(figures, figure))
            covered[figure] += bool(found and found.low is not None and found.low <= true <= found.high)
    return {figure: count / audits for figure, count in covered.items()}


def verdicts(audits: int, conversations: int = CONVERSATIONS) -> tuple[pd.DataFrame, dict[str, Counter[str]]]:
    """The share of each verdict per simulator, and which criteria stood in the way of a pass."""
    rows, open_criteria = [], {name: Counter[str]() for name in SIMULATORS}
    for number in range(audits):
        audit = draw_audit(np.random.default_rng([2, number]), conversations, has_text=True)
        pairs = pd.concat(map(audit.pairs, SIMULATORS))
        resampler = Resampler(pairs, number, RESAMPLES)
        for name, frame in prepared_frames(pairs, SIMULATORS, audit.buyer_share, number).items():
            found = judge(frame, Criteria(), audit.buyer_share, resampler)
            shares = {verdict: found.verdict == verdict for verdict in ("pass", "inconclusive", "fail")}
            figures = {
                key: getattr(getattr(found, key), "estimate", None) for key in ("excess_delta", "tracking")
            }
            rows.append({"simulator": name, **shares, **figures})
            open_criteria[name].update(f"{c.name} {c.status}" for c in found.criteria if c.status != "pass")
    return pd.DataFrame(rows).groupby("simulator", sort=False).mean(), open_criteria


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--coverage", type=int, default=4000, help="audits for the coverage")
    parser.add_argument("--verdicts", type=int, default=300, help="audits for the verdicts")
    parser.add_argument("--conversations", type=int, default=CONVERSATIONS, help="in each audit")
    arguments = parser.parse_args()

    truth = true_figures(np.random.default_rng(0), rounds=10)
    print(f"True figures\n{pd.DataFrame(truth).T.round(3)}\n", flush=True)
    shares, open_criteria = verdicts(arguments.verdicts, arguments.conversations)
    print(f"Verdicts over {arguments.verdicts:,} audits of {arguments.conversations:,} conversations")
    print(shares.round(3))
    for name, counts in open_criteria.items():
        print(f"  {name}: {dict(counts.most_common(4))}")
    print(f"\nCoverage of the 95% intervals over {arguments.coverage:,} audits", flush=True)
    for figure, share in coverage(arguments.coverage, truth, arguments.conversations).items():
        print(f"  {figure}: {share:.1%}")


if __name__ == "__main__":
    main()
