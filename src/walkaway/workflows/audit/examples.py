"""Real and simulated replies for the report. They are the only customer text in it, and are kept apart."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd

from walkaway.core.digest import digest
from walkaway.core.turns import DEPTH
from walkaway.store.workspace import write_whole

EXAMPLES_FILE = "examples.json"
_PER_GROUP = 3


@dataclass(frozen=True)
class Example:
    simulator: str
    group: str  # why it was picked
    conversation_id: str
    customer_turn: int
    is_buyer: bool
    prefix: list[dict[str, str]]
    real_text: str
    real_stage: str
    simulated_text: str
    simulated_stage: str


def choose_examples(pairs: pd.DataFrame, seed: int) -> list[Example]:
    """The worst cases alone would mislead, so some are drawn at random."""
    paired = pairs.dropna(subset=["real_stage", "simulated_stage"])
    paired = paired.assign(
        random_order=[digest(seed, probe_id) for probe_id in paired["probe_id"]],
        gap=[DEPTH[row.simulated_stage] - DEPTH[row.real_stage] for row in paired.itertuples()],
    ).sort_values("random_order")
    examples = []
    for _, rows in paired.groupby("simulator"):
        drawn = rows.groupby("is_buyer").head(_PER_GROUP - 1)
        too_nice = rows[~rows["is_buyer"] & (rows["gap"] > 0)].drop(drawn.index, errors="ignore")
        groups = {
            "Drawn at random": drawn,
            "Where it overshoots a non-buyer most": too_nice.nlargest(_PER_GROUP, "gap"),
        }
        for group, chosen in groups.items():
            for row in chosen.to_dict("records"):
                row |= {"group": group, "prefix": json.loads(row["prefix"])}
                examples.append(Example(**{name: row[name] for name in Example.__dataclass_fields__}))
    return examples


def save_examples(folder: Path, examples: list[Example]) -> None:
    write_whole(
        folder / EXAMPLES_FILE, json.dumps([asdict(example) for example in examples], ensure_ascii=False)
    )


def load_examples(folder: Path) -> list[Example]:
    path = folder / EXAMPLES_FILE
    if not path.exists():
        return []
    return [Example(**example) for example in json.loads(path.read_text(encoding="utf-8"))]
