"""Agreement of the taught perceiver with people's labels, on the turns of customers who did not teach it.

    python -m benchmarks.perceiver_teaching FOLDER

FOLDER is the one that perceiver_agreement reads. Each split holds out a fifth of the customers, and teaches
with the others' labels, a customer at a time. The settings of the taught head were chosen on the customers
whose id hashes to an even first byte, so the figures are also given for the rest alone.
"""

import argparse
import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import cohen_kappa_score

from benchmarks.perceiver_agreement import read_conversations, read_rows
from walkaway.core.turns import STAGES
from walkaway.perceivers.taught_perceiver import FOLDS, TaughtModel
from walkaway.perceivers.taught_turns import TaughtTurn

SIZES = {"0": 0, "100": 100, "300": 300, "all": None}
TARGET = 0.65  # with 300 labels


def read_turns(folder: Path) -> list[TaughtTurn]:
    conversations = read_conversations(folder)
    customers = {row["B2"]: row["B3"] for row in read_rows(folder / "full_info.csv") if row["B4"] == "1"}
    labelled = []
    for number, row in enumerate(read_rows(folder / "stage_labels.csv")):
        name = row["conversation_id"]
        turns = conversations[name]
        places = [place for place, turn in enumerate(turns) if turn.speaker == "customer"]
        place = places[int(row["customer_turn"]) - 1]
        prefix, text = tuple(turns[:place]), turns[place].text
        labelled.append(
            TaughtTurn(str(number), name, customers[name], False, prefix, text, row["stage"], True)
        )
    return labelled


def read_held_out(model: TaughtModel, turns: list[TaughtTurn], seed: int) -> pd.DataFrame:
    """One row a turn and size: every customer is held out once."""
    random, rows = np.random.default_rng(seed), []
    for held_out in np.array_split(random.permutation(sorted({turn.owner for turn in turns})), FOLDS):
        others = random.permutation(sorted({turn.owner for turn in turns} - set(held_out)))
        pool = [turn for owner in others for turn in turns if turn.owner == owner]
        for title, size in SIZES.items():
            model.teach(pool[:size])
            rows += [
                {
                    "seed": seed,
                    "size": title,
                    "labels": len(pool[:size]),
                    "is_untuned": hashlib.sha256(turn.owner.encode()).digest()[0] % 2 == 1,
                    "stage": turn.stage,
                    "perceived": model.stage(model.read(turn), turn.text),
                }
                for turn in turns
                if turn.owner in held_out
            ]
    return pd.DataFrame(rows)


def describe_kappa(rows: pd.DataFrame) -> str:
    kappas = [
        cohen_kappa_score(split["stage"], split["perceived"], labels=STAGES)
        for _, split in rows.groupby("seed")
    ]
    return f"{np.mean(kappas):.3f} ({min(kappas):.3f} to {max(kappas):.3f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3, help="times to split the customers into fifths")
    arguments = parser.parse_args()
    turns, model = read_turns(arguments.folder), TaughtModel()
    stages = pd.concat([read_held_out(model, turns, seed) for seed in range(arguments.seeds)])
    print(f"Mean kappa (range over seeds) on {len(turns)} turns. The target is {TARGET} with 300 labels.")
    print(f"{'labels':>6}{'all customers':>26}{'untuned customers':>26}")
    for _, rows in stages.groupby("size"):
        untuned = rows[rows["is_untuned"]]
        print(f"{rows['labels'].mean():>6.0f}{describe_kappa(rows):>26}{describe_kappa(untuned):>26}")


if __name__ == "__main__":
    main()
