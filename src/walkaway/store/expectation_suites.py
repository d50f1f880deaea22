"""Run a Great Expectations suite on a narrow frame, and stop the run if it fails.

The frames hold ids and counts only, never text, since Great Expectations quotes failing cells.
"""

import json
import threading
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

import pandas as pd

from walkaway.core.digest import digest
from walkaway.core.errors import RunError
from walkaway.store.database import Store

_IDS_SHOWN = 10
_one_at_a_time = threading.Lock()  # the library keeps its context in a global


@dataclass(frozen=True)
class SuiteResult:
    suite: str
    rows: int
    checks: list[str]


def run_suite(store: Store, name: str, frame: pd.DataFrame) -> SuiteResult:
    """`frame` names its rows in an `id` column."""
    definition = _definition(name)
    checks = {
        (expectation["type"], expectation["kwargs"]["column"]): expectation["description"]
        for expectation in definition["expectations"]
    }
    faults = []
    if len(frame):
        frame = frame.reset_index(drop=True)
        # Most expectations pass over nulls, so a null would be a check that cannot fail.
        for (_, column), description in checks.items():
            if column != "id" and frame[column].isna().any():
                faults.append(_fault(description, frame["id"][frame[column].isna()]))
        for outcome in (
            _validate(definition, frame, "COMPLETE") if failing_columns(store, name, frame) else ()
        ):
            config = outcome.expectation_config
            if not outcome.success:
                rows = outcome.result.get("unexpected_index_list", frame.index)
                faults.append(_fault(checks[config.type, config.kwargs["column"]], frame["id"].loc[rows]))
    if faults:
        raise RunError(
            "\n".join([f"The data checks after the {name} step failed, so the run was stopped.", *faults])
        )
    return SuiteResult(name, len(frame), list(checks.values()))


def failing_columns(store: Store, name: str, frame: pd.DataFrame) -> list[str]:
    """A frame is checked once, so a run in which nothing changed need not import the library."""
    definition = _definition(name)
    rows = pd.util.hash_pandas_object(frame, index=False).sort_values().to_numpy()
    key = f"checked {digest(definition, list(frame.columns), sha256(rows.tobytes()).hexdigest())}"
    if (known := store.fact(key)) is None:
        outcomes = _validate(definition, frame, "BOOLEAN_ONLY")
        known = json.dumps(
            [found.expectation_config.kwargs["column"] for found in outcomes if not found.success]
        )
        store.set_fact(key, known)
    return list(json.loads(known))


def _definition(name: str) -> Any:
    return json.loads((files("walkaway.expectations") / f"{name}.json").read_text(encoding="utf-8"))


def _fault(description: str, ids: pd.Series) -> str:
    shown = ", ".join(map(str, ids.head(_IDS_SHOWN)))
    more = f" and {len(ids) - _IDS_SHOWN:,} more" if len(ids) > _IDS_SHOWN else ""
    return f'Check "{description}" fails for: {shown}{more}'


def _validate(definition: dict[str, Any], frame: pd.DataFrame, detail: str) -> list[Any]:
    import great_expectations as gx
    from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

    with _one_at_a_time:
        batch = _frames().get_batch(batch_parameters={"dataframe": frame})
        expectations = [
            ExpectationConfiguration(**expectation).to_domain_obj()
            for expectation in definition["expectations"]
        ]
        suite = gx.ExpectationSuite(definition["name"], expectations)
        result = batch.validate(suite, result_format={"result_format": detail, "partial_unexpected_count": 0})
    return list(result.results)


@cache
def _frames() -> Any:
    import great_expectations as gx
    from great_expectations.data_context.types.base import (
        DataContextConfig,
        InMemoryStoreBackendDefaults,
        ProgressBarsConfig,
    )

    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    context = gx.get_context(project_config=config, mode="ephemeral")
    return (
        context.data_sources.add_pandas("steps")
        .add_dataframe_asset("frame")
        .add_batch_definition_whole_dataframe("all")
    )
