"""Agreement of the embedded perceiver with stage labels derived from Wang et al.'s dialogue acts.

    python benchmarks/perceiver_agreement.py FOLDER

FOLDER holds Persuasion for Good's `full_dialog.csv` and `full_info.csv`, and `stage_labels.csv`. No turn is printed.
"""

import argparse
import asyncio
import csv
from collections import defaultdict
from itertools import groupby
from pathlib import Path

import pandas as pd

from walkaway.core.turns import DEPTH, STAGES, Turn
from walkaway.perceivers.embedded_perceiver import EmbeddedPerceiver
from walkaway.stats.agreement import Agreement, cohens_kappa
from walkaway.stats.bootstrap import Resampler


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_conversations(folder: Path) -> dict[str, list[Turn]]:
    conversations = defaultdict(list)
    rows = read_rows(folder / "full_dialog.csv")
    for (conversation_id, role), units in groupby(rows, lambda row: (row["B2"], row["B4"])):
        text = " ".join(unit["Unit"] for unit in units)
        conversations[conversation_id].append(Turn("customer" if role == "1" else "agent", text))
    return conversations


async def label_turns(folder: Path, weights: str | None) -> pd.DataFrame:
    perceiver = EmbeddedPerceiver(weights)
    conversations = read_conversations(folder)
    customers = {row["B2"]: row["B3"] for row in read_rows(folder / "full_info.csv") if row["B4"] == "1"}
    labelled = []
    for row in read_rows(folder / "stage_labels.csv"):
        turns = conversations[row["conversation_id"]]
        customer_turns = [index for index, turn in enumerate(turns) if turn.speaker == "customer"]
        index = customer_turns[int(row["customer_turn"]) - 1]
        label = await perceiver.label(turns[:index], turns[index].text, perceiver.model.complete)
        if label.stage is None:
            raise SystemExit(f"No label for turn {row['customer_turn']} of {row['conversation_id']}")
        labelled.append({**row, "customer_id": customers[row["conversation_id"]], "perceived": label.stage})
    return pd.DataFrame(labelled)


def measure_agreement(folder: Path, weights: str | None = None) -> Agreement:
    turns = asyncio.run(label_turns(folder, weights))
    return cohens_kappa(turns, "stage", "perceived", Resampler(turns))


def print_agreement(found: Agreement) -> None:
    print(f"{found.turns} turns in {found.conversations} conversations")
    if kappa := found.kappa:
        print(f"kappa {kappa.estimate:.3f} (95% interval {kappa.low:.3f} to {kappa.high:.3f})")
    print(f"accuracy {found.same_share:.3f}")
    print("".join(f"{heading:>12}" for heading in ("reference", *STAGES, "recall")))
    for stage, counts in zip(STAGES, found.confusion, strict=True):
        recall = f"{counts[DEPTH[stage]] / sum(counts):.2f}"
        print("".join(f"{cell:>12}" for cell in (stage, *counts, recall)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--weights", help="hub name or folder of another sentence encoder")
    arguments = parser.parse_args()
    print_agreement(measure_agreement(arguments.folder, arguments.weights))


if __name__ == "__main__":
    main()
