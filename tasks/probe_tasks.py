"""Tasks that choose the probes and make the models ready."""

from walkaway.store.run_records import record_provenance
from walkaway.tasks.step import announce, step, working
from walkaway.workflows.probes import sampler
from walkaway.workflows.probes.probe import probe_ids_of
from walkaway.workflows.probes.sample_counts import Sampled, require_known_languages
from walkaway.workflows.provenance import describe_run

_SMALLEST_BATCH = 256


@step("choose probes")
def choose_probes(run_id: str) -> Sampled:
    with working() as (context, store):
        sampled = sampler.choose_probes(store, context.job, run_id)
        for section, perceiver in context.cast.perceivers.items():
            require_known_languages(sampled.languages, perceiver.languages, section)
    announce(
        f"Chose {sampled.probes:,} probes from {sampled.buyers + sampled.non_buyers + sampled.short:,} conversations."
    )
    return sampled


@step("prepare models")
def prepare_models(run_id: str) -> list[list[str]]:
    """Returns the run's probe ids in batches."""
    with working() as (context, store):
        for model in context.cast.models:
            context.dispatcher.register(model)
        record_provenance(store, run_id, describe_run(context.job, context.cast))
        probe_ids = probe_ids_of(store, run_id)
        size = max(_SMALLEST_BATCH, *(4 * model.concurrency for model in context.cast.models))
    return [probe_ids[start : start + size] for start in range(0, len(probe_ids), size)]
