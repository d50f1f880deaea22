"""Tasks that choose the probes and make the models ready."""

from collections.abc import Sequence

from walkaway.store.run_records import record_provenance
from walkaway.tasks.step import announce, step
from walkaway.workflows.context import RunContext
from walkaway.workflows.probes import sampler
from walkaway.workflows.probes.sample_counts import Sampled
from walkaway.workflows.provenance import describe_run


@step("choose probes")
def choose_probes(context: RunContext) -> Sampled:
    sampled = sampler.choose_probes(context)
    conversations = sampled.buyers + sampled.non_buyers + sampled.short
    announce(f"Chose {sampled.probes:,} probes from {conversations:,} conversations.")
    return sampled


@step("prepare models")
def prepare_models(context: RunContext) -> list[Sequence[str]]:
    """Returns the run's probe ids in batches."""
    for model in context.participants.models:
        context.dispatcher.register(model)
    record_provenance(context.store, context.run_id, describe_run(context.job, context.participants))
    return sampler.probe_batches(context)
