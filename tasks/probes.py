"""Tasks that choose the probes and make the models ready."""

from walkaway.probes import choosing
from walkaway.probes.probe import probe_ids_of
from walkaway.probes.sampled import Sampled, require_known_languages
from walkaway.provenance import describe_run
from walkaway.store.runs import record_provenance
from walkaway.tasks.step import announce, step, working

_SMALLEST_BATCH = 256


@step("choose probes")
def choose_probes(run_id: str) -> Sampled:
    with working() as (session, store):
        sampled = choosing.choose_probes(store, session.job, run_id)
        for section, perceiver in session.cast.perceivers.items():
            require_known_languages(sampled.languages, perceiver.languages, section)
    announce(
        f"Chose {sampled.probes:,} probes from {sampled.buyers + sampled.non_buyers + sampled.short:,} conversations."
    )
    return sampled


@step("prepare models")
def prepare_models(run_id: str) -> list[list[str]]:
    """Returns the run's probe ids in batches."""
    with working() as (session, store):
        for model in session.cast.models:
            session.dispatcher.register(model)
        record_provenance(store, run_id, describe_run(session.job, session.cast))
        probe_ids = probe_ids_of(store, run_id)
        size = max(_SMALLEST_BATCH, *(4 * model.concurrency for model in session.cast.models))
    return [probe_ids[start : start + size] for start in range(0, len(probe_ids), size)]
