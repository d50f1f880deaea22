"""The data check on a run's figures, which works out Δ a second time, in SQL."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd

from walkaway.core.turns import STAGES
from walkaway.stats.bias import Bias
from walkaway.store.database import Store
from walkaway.store.expectation_suites import SuiteResult, run_suite


def check_statistics(store: Store, run_id: str, results: Mapping[str, Bias]) -> SuiteResult:
    rows = []
    for again in store.records("checks/stats", run_id=run_id, simulators=list(results), stages=list(STAGES)):
        result = results[again["simulator"]]
        delta = result.delta.estimate if result.delta else None
        disagreement = 0.0 if delta is None and again["delta"] is None else math.inf
        if delta is not None and again["delta"] is not None:
            disagreement = abs(delta - again["delta"])
        accounted = result.paired_probes + result.left_probes + result.lost_probes
        rows.append(
            {
                "id": again["simulator"],
                "probes_unaccounted": again["probes"] - accounted,
                "delta_disagreement": disagreement,
                "has_reversed_interval": any(low > high for low, high in _intervals(asdict(result))),
                "p_value": 1.0 if result.p_value is None else result.p_value,
            }
        )
    return run_suite(store, "stats", pd.DataFrame(rows))


def _intervals(value: Any) -> Iterator[tuple[float, float]]:
    if isinstance(value, dict) and value.get("low") is not None and value.get("high") is not None:
        yield value["low"], value["high"]
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _intervals(part)
