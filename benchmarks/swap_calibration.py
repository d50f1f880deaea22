"""How often a swap gives each answer, on seeded synthetic audits in which the truth is known.

python -m benchmarks.swap_calibration [--swaps 100] [--conversations 1000]
"""

import argparse

import numpy as np
import pandas as pd

from benchmarks.synthetic_world import draw_audit
from walkaway.core.settings.bounds import Criteria
from walkaway.stats.bootstrap import Resampler
from walkaway.stats.closeness import compare_closeness
from walkaway.workflows.audit.analysis import prepared_frames

RESAMPLES = 2000  # a fifth of a swap's, for time
SWAPS = (
    ("perfect", "perfect again"),
    ("persona", "persona again"),
    ("perfect", "persona"),
    ("perfect", "blind"),
    ("perfect", "over-reacting"),
    ("persona", "perfect"),
)


def answers(swaps: int, conversations: int) -> pd.DataFrame:
    names = sorted({name for pair in SWAPS for name in pair})
    rows = []
    for number in range(swaps):
        audit = draw_audit(np.random.default_rng([3, number]), conversations, has_text=True)
        pairs = pd.concat(map(audit.pairs, names))
        frames = prepared_frames(pairs, names, audit.buyer_share, number)
        resampler = Resampler(pairs, number, RESAMPLES)
        for old, new in SWAPS:
            found = compare_closeness(frames[old], frames[new], Criteria(), audit.buyer_share, resampler)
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
