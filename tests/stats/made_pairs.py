"""Seeded pairs from repeat customers, whose simulated replies lean their own way."""

import json

import numpy as np
import pandas as pd

from walkaway.core.turns import STAGES, TACTICS
from walkaway.stats.pairs import prepare_pairs


def made_pairs(seed=0, customers=150, shift=None):
    """Both sides follow one law, until `shift` gives the stages to add to the simulated side."""
    random = np.random.default_rng(seed)
    customer = np.repeat(np.arange(customers), random.choice([1, 1, 2, 5], customers))
    conversation = np.repeat(np.arange(len(customer)), 3)
    is_buyer = (random.random(len(customer)) < random.beta(1, 1, customers)[customer])[conversation]
    customer = customer[conversation]
    regions = random.choice(["north", "south", "east", "west"], customers, p=[0.5, 0.3, 0.15, 0.05])
    rows = pd.DataFrame(
        {
            "conversation_id": conversation,
            "customer_id": customer,
            "is_buyer": is_buyer,
            "tactic": np.array(TACTICS)[(customer + (random.random(len(customer)) < 0.2)) % len(TACTICS)],
            "region": regions[customer],
            "age": random.integers(18, 80, customers)[customer],
            "language": "en",
        }
    )
    rows["slices"] = [json.dumps(found) for found in rows[["region", "age"]].to_dict("records")]
    for side in ("real", "simulated"):
        depth = 1.7 + random.normal(0, 0.8, customers)[customer] + random.normal(0, 0.8, len(rows))
        if shift and side == "simulated":
            depth = depth + np.asarray(shift(rows), dtype=float)
        rows[f"{side}_stage"] = np.array(STAGES)[np.clip(np.rint(depth), 0, 4).astype(int)]
    return prepare_pairs(rows)
