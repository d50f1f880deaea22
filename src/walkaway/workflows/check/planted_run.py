"""Planted faults on a stored run."""

from collections.abc import Mapping
from typing import Any

from walkaway.core.serialization import from_json
from walkaway.core.settings.bounds import CRITERIA, Criteria
from walkaway.ingestion.counts import IngestResult
from walkaway.stats.planted import plant_faults
from walkaway.workflows.audit.analysis import prepared_frames
from walkaway.workflows.check.check_result import PlantedRun
from walkaway.workflows.context import RunContext
from walkaway.workflows.probes.readings import MAIN

REPETITIONS = 100


def plant_in_run(context: RunContext, stored: Mapping[str, Any]) -> PlantedRun | None:
    """`stored` is the run's published result. None if the run has too few labelled turns."""
    pairs = context.store.frame("results/pairs", run_id=stored["run_id"], reading=MAIN)
    if pairs.empty:
        return None
    context.progress.say(f"Planting faults in run {stored['run_id']}.")
    settings = stored["provenance"]["settings"]
    seed = settings["sample"]["seed"]
    buyer_share = from_json(IngestResult, dict(stored)).buyer_share
    # Only the real side is used, and every simulator's frame holds the same one.
    (frame,) = prepared_frames(pairs, [pairs["simulator"].iloc[0]], buyer_share, seed).values()
    bounds = {name: bound for name, bound in settings.get("criteria", {}).items() if name in CRITERIA}
    criteria = Criteria.model_validate(bounds)
    faults = plant_faults(frame, criteria, buyer_share, seed, REPETITIONS)
    if not faults:
        return None
    return PlantedRun(stored["run_id"], frame["conversation_id"].nunique(), REPETITIONS, faults)


def describe_missing_criteria(stored: Mapping[str, Any]) -> list[str]:
    return [
        f"The planted faults were judged without the criterion {name}, whose plug-in is no longer installed."
        for name in stored["provenance"]["settings"].get("criteria", {})
        if name not in CRITERIA
    ]
