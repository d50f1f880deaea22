"""How far a simulator has been shown to be trusted, by the runs that tested it."""

from collections.abc import Iterator, Mapping
from typing import Any

from walkaway.criteria.verdict import Verdict
from walkaway.engine.command import WORST_FIRST
from walkaway.engine.context import RunContext
from walkaway.store.run_files import is_audit, published_runs
from walkaway.store.run_records import read_provenance

TESTS = ("audit", "pressure", "backtest")


def latest_verdicts(context: RunContext, name: str, *unpublished: Mapping[str, Any]) -> dict[str, Verdict]:
    """By test. A run counts only if the simulator had the settings and the model that it has now."""
    today = _as_tested(read_provenance(context.store, context.run_id), name)
    results = [run["result"] for run in published_runs(context.job.workspace) if run["result"]]
    return {
        test: verdict
        for result in (*results, *unpublished)
        if _as_tested(result.get("provenance", {}), name) == today
        for test, verdict in _verdicts_in(result, name)
        if verdict
    }


def _as_tested(provenance: Mapping[str, Any], name: str) -> object:
    played = provenance.get("simulators", {}).get(name)
    return played and (provenance["settings"]["simulators"].get(name), played["identity"], played["prompts"])


def _verdicts_in(result: Mapping[str, Any], name: str) -> Iterator[tuple[str, Verdict | None]]:
    if is_audit(result):
        yield "audit", result["simulators"].get(name, {}).get("verdict")
    if "kendall_tau" in result:
        yield "backtest", result["verdict"]
    tests = [test for field in ("tests", "sellers", "pressure") for test in result.get(field, ())]
    verdicts = [test["verdict"] for test in tests if test["simulator"] == name]
    yield "pressure", min(verdicts, key=WORST_FIRST.index, default=None)
