"""Agreement of the embedded perceiver with stage labels derived from Wang et al.'s dialogue acts.

    python benchmarks/perceiver_agreement.py FOLDER

FOLDER holds Persuasion for Good's `full_dialog.csv`, and `stage_labels.csv`. No turn is printed.
"""

import argparse
import asyncio
import csv
import hashlib
from collections import defaultdict
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from walkaway.dialogue import DEPTH, STAGES, Turn
from walkaway.perceivers.embedded import EmbeddedPerceiver

HALVES = ("development", "held-out")
RESAMPLES = 2000

# Rows are the reference stages, columns the perceiver's.
Confusion = NDArray[np.int64]


def half_of(conversation_id: str) -> str:
    # Salted, because the labelled conversations all fall on one side of the plain hash.
    return HALVES[hashlib.sha256(f"half:{conversation_id}".encode()).digest()[0] % 2]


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


async def confusion_by_conversation(folder: Path, weights: str | None) -> dict[str, Confusion]:
    perceiver = EmbeddedPerceiver(weights)
    conversations = read_conversations(folder)
    confusions: dict[str, Confusion] = defaultdict(lambda: np.zeros((len(STAGES), len(STAGES)), np.int64))
    for row in read_rows(folder / "stage_labels.csv"):
        turns = conversations[row["conversation_id"]]
        customer_turns = [index for index, turn in enumerate(turns) if turn.speaker == "customer"]
        index = customer_turns[int(row["customer_turn"]) - 1]
        label = await perceiver.label(turns[:index], turns[index].text, perceiver.model.complete)
        if label.stage is None:
            raise SystemExit(f"No label for turn {row['customer_turn']} of {row['conversation_id']}")
        confusions[row["conversation_id"]][DEPTH[row["stage"]], DEPTH[label.stage]] += 1
    return confusions


def kappa(confusion: Confusion) -> float:
    shares = confusion / confusion.sum()
    chance = shares.sum(axis=0) @ shares.sum(axis=1)
    return float((shares.trace() - chance) / (1 - chance))


def print_agreement(name: str, confusions: list[Confusion]) -> None:
    generator = np.random.default_rng(0)
    stacked = np.array(confusions)
    resampled = [kappa(generator.choice(stacked, len(stacked)).sum(axis=0)) for _ in range(RESAMPLES)]
    low, high = np.percentile(resampled, [2.5, 97.5])
    total = stacked.sum(axis=0)
    print(f"{name}: {total.sum()} turns in {len(stacked)} conversations")
    print(f"kappa {kappa(total):.3f} (95% interval {low:.3f} to {high:.3f})")
    print(f"accuracy {total.trace() / total.sum():.3f}")
    print("".join(f"{heading:>12}" for heading in ("reference", *STAGES, "recall")))
    for stage, counts in zip(STAGES, total, strict=True):
        recall = f"{counts[DEPTH[stage]] / counts.sum():.2f}"
        print("".join(f"{cell:>12}" for cell in (stage, *counts, recall)))
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--weights", help="hub name or folder of another sentence encoder")
    arguments = parser.parse_args()
    confusions = asyncio.run(confusion_by_conversation(arguments.folder, arguments.weights))
    for half in HALVES:
        print_agreement(half, [counts for name, counts in confusions.items() if half_of(name) == half])
    print_agreement("overall", list(confusions.values()))


if __name__ == "__main__":
    main()
