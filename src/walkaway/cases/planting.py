"""Planted faults on a stored run."""

from collections.abc import Mapping
from typing import Any

from walkaway.analysis import prepared_frames
from walkaway.cases.results import PlantedRun
from walkaway.logs.accounting import IngestResult
from walkaway.probes.readings import MAIN
from walkaway.results import from_json
from walkaway.session import Session
from walkaway.settings.criteria import Criteria
from walkaway.stats.planted import plant_faults

REPETITIONS = 100


def plant_in_run(session: Session, stored: Mapping[str, Any]) -> PlantedRun | None:
    """`stored` is the run's published result. None if the run has too few labelled turns."""
    pairs = session.store.frame("results/pairs", run_id=stored["run_id"], reading=MAIN)
    if pairs.empty:
        return None
    session.progress.say(f"Planting faults in run {stored['run_id']}.")
    settings = stored["provenance"]["settings"]
    seed = settings["sample"]["seed"]
    buyer_share = from_json(IngestResult, dict(stored)).buyer_share
    # Only the real side is used, and every simulator's frame holds the same one.
    (frame,) = prepared_frames(pairs, [pairs["simulator"].iloc[0]], buyer_share, seed).values()
    criteria = Criteria.model_validate(settings.get("criteria", {}))
    faults = plant_faults(frame, criteria, buyer_share, seed, REPETITIONS)
    if not faults:
        return None
    return PlantedRun(stored["run_id"], frame["conversation_id"].nunique(), REPETITIONS, faults)
