"""Tasks that choose the probes and make the models ready."""

from collections.abc import Sequence

from walkaway.engine.context import RunContext
from walkaway.engine.probes import sampler
from walkaway.engine.probes.real_turns import draw_real_turns
from walkaway.engine.probes.sample_counts import Sampled
from walkaway.engine.provenance import describe_run
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.stats.looks import Look
from walkaway.store.run_records import read_provenance, record_provenance
from walkaway.tasks.step import announce, step

shrink_sample = step("go back to the last whole sample")(sampler.shrink_sample)


@step("choose probes")
def choose_probes(context: RunContext, look: Look) -> Sampled:
    sampled = sampler.choose_probes(context, look)
    conversations = sampled.buyers + sampled.non_buyers + sampled.short
    announce(f"Chose {sampled.probes:,} probes from {conversations:,} conversations.")
    return sampled


@step("prepare models")
def prepare_models(context: RunContext, simulator: str = "") -> list[Sequence[str]]:
    """Returns, in batches, the ids of the run's probes that this simulator has not answered."""
    for model in context.participants.models:
        context.dispatcher.register(model, context.progress)
    known = read_provenance(context.store, context.run_id)
    record_provenance(context.store, context.run_id, known | describe_run(context.job, context.participants))
    return sampler.probe_batches(context, simulator)


@step("choose real turns to label")
def choose_real_turns(context: RunContext, turns: int, labelled: int) -> list[LabelledConversation]:
    """Draws nest, so there is nothing to add unless this one has more conversations than are `labelled`."""
    conversations = draw_real_turns(context, turns)
    return conversations if len(conversations) > labelled else []
