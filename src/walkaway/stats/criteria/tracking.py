"""The criterion on following the conversation."""

from walkaway.stats.bootstrap import Draws
from walkaway.stats.criteria.criterion import Criterion
from walkaway.stats.labelled_probes import Figure, LabelledProbes


def measure(probes: LabelledProbes) -> Draws | Figure:
    if not probes.figures.can_track:
        return probes.untestable("the history is not shown to predict the real reply")
    return probes.figures.tracking


CRITERION = Criterion(
    description="Simulated customers react to the conversation as strongly as real ones, which scores 1.",
    measure=measure,
    limit="between",
    ideal=1,
    default_bound=(0.5, 1.5),
)
