"""How far a run's perceiver can be trusted: against people, against another perceiver, and with hindsight."""

from dataclasses import dataclass
from typing import Any

from walkaway.stats.bootstrap import Resampler
from walkaway.stats.label_changes import LookAhead, SecondReading, compare_perceivers, measure_look_ahead
from walkaway.stats.labellers import PeopleAgreement
from walkaway.store.database import Store
from walkaway.workflows.labels.stored_labels import perceiver_key, stored_agreement
from walkaway.workflows.probes.readings import LOOK_AHEAD, SECOND


@dataclass(frozen=True)
class Instrument:
    """A check that was not made is None."""

    people: PeopleAgreement | None = None
    second_perceiver: SecondReading | None = None
    look_ahead: LookAhead | None = None


def measure_instrument(store: Store, run_id: str, provenance: dict[str, Any], seed: int) -> Instrument:
    perceiver = provenance["perceiver"]
    second, ahead = (
        store.frame("results/readings", run_id=run_id, reading=reading) for reading in (SECOND, LOOK_AHEAD)
    )
    return Instrument(
        people=stored_agreement(store, perceiver_key(perceiver["identity"], perceiver["prompts"])),
        second_perceiver=None if second.empty else compare_perceivers(second, Resampler(second, seed)),
        look_ahead=None if ahead.empty else measure_look_ahead(ahead, Resampler(ahead, seed)),
    )
