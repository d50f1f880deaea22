"""The data check that follows each step: gather its frame from the store, and run its suite."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd

from walkaway.checks.suites import SuiteResult, run_suite
from walkaway.dialogue import STAGES
from walkaway.settings.root import Settings
from walkaway.stats.bias import Bias
from walkaway.store.database import Store


def check_ingest(store: Store) -> SuiteResult:
    result = run_suite("ingest", store.frame("checks/ingest"))
    store.execute("update sources set is_checked = true where is_active and not is_checked")
    return result


def check_truncation(store: Store, settings: Settings, run_id: str | None = None) -> SuiteResult:
    """With a run, check the conversations that it sampled; else those derived since the last check."""
    rules = {"marker": settings.outcomes.marker, "count_refunded": settings.outcomes.count_refunded}
    result = run_suite("truncate", store.frame("checks/truncate", run_id=run_id, **rules))
    if run_id is None:
        store.execute("delete from unchecked_conversations")
    return result


def check_probes(store: Store, settings: Settings, run_id: str) -> SuiteResult:
    wanted = {"fields": settings.profile.fields, "positions": settings.probes.positions}
    return run_suite("probes", store.frame("checks/probes", run_id=run_id, **wanted))


def check_simulation(store: Store, settings: Settings, run_id: str) -> SuiteResult:
    return run_suite(
        "simulate", store.frame("checks/simulate", run_id=run_id, simulators=list(settings.simulators))
    )


def check_labels(store: Store, run_id: str) -> SuiteResult:
    return run_suite("perceive", store.frame("checks/perceive", run_id=run_id))


def check_statistics(store: Store, run_id: str, results: Mapping[str, Bias]) -> SuiteResult:
    rows = []
    for again in store.records("checks/stats", run_id=run_id, simulators=list(results), stages=list(STAGES)):
        result = results[again["simulator"]]
        deltas = [result.delta.estimate] if result.delta else []
        deltas += [] if again["delta"] is None else [again["delta"]]
        rows.append(
            {
                "id": again["simulator"],
                "probes_unaccounted": again["probes"]
                - result.paired_probes
                - result.left_probes
                - result.lost_probes,
                "delta_disagreement": math.inf
                if len(deltas) == 1
                else abs(deltas[0] - deltas[1])
                if deltas
                else 0.0,
                "has_reversed_interval": any(low > high for low, high in _intervals(asdict(result))),
                "p_value": 1.0 if result.p_value is None else result.p_value,
            }
        )
    return run_suite("stats", pd.DataFrame(rows))


def _intervals(value: Any) -> Iterator[tuple[float, float]]:
    if isinstance(value, dict) and value.get("low") is not None and value.get("high") is not None:
        yield value["low"], value["high"]
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _intervals(part)
