"""How often a swap gives each answer, on seeded synthetic audits in which the truth is known.

python -m benchmarks.swap_calibration [--swaps 100] [--conversations 1000]
"""

import argparse

import numpy as np
import pandas as pd

from benchmarks.synthetic_world import draw_audit
from walkaway.core.settings.bounds import Criteria
from walkaway.criteria.closeness import compare_closeness
from walkaway.engine.audit.frames import Evidence

RESAMPLES = 1000  # a tenth of a swap's, for time
# Equal backbones that keep this share of the incumbent's draws, as when a gated simulator draws the stage for both.
SHARING = {f"perfect, {share:.0%} shared": share for share in (0.5, 0.8, 0.9)}
SWAPS = (
    ("perfect", "perfect again"),
    *(("perfect", name) for name in SHARING),
    ("perfect", "persona"),
    ("perfect", "blind"),
    ("perfect", "over-reacting"),
    ("persona", "perfect"),
)


def answers(swaps: int, conversations: int) -> pd.DataFrame:
    names = sorted({name for pair in SWAPS for name in pair})
    rows = []
    for number in range(swaps):
        random = np.random.default_rng([3, number])
        audit = draw_audit(random, conversations, has_text=True)
        for name, share in SHARING.items():
            is_shared = random.random(len(audit.probes)) < share
            audit.probes[name] = audit.probes["perfect"].where(is_shared, audit.probes["perfect again"])
        evidence = Evidence(pd.concat(map(audit.pairs, names)), audit.buyer_share, number)
        probes = evidence.probes(names, Criteria(), RESAMPLES)
        for old, new in SWAPS:
            found = compare_closeness(probes[old], probes[new])
            rows.append((f"{old} → {new}", found.verdict))
    return pd.DataFrame(rows, columns=["swap", "answer"]).value_counts().unstack(fill_value=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--swaps", type=int, default=100)
    parser.add_argument("--conversations", type=int, default=1000)
    arguments = parser.parse_args()
    counts = answers(arguments.swaps, arguments.conversations)
    print(f"Answers over {arguments.swaps:,} swaps on {arguments.conversations:,} conversations")
    print(counts.rename_axis(index=None, columns=None).to_string())


if __name__ == "__main__":
    main()
