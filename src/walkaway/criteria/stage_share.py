"""The criterion on each stage's share of the replies."""

from walkaway.criteria.criterion import Criterion
from walkaway.stats.bootstrap import Draws
from walkaway.stats.labelled_probes import LabelledProbes


def measure(probes: LabelledProbes) -> dict[str, Draws]:
    real, simulated = probes.figures.real_shares, probes.figures.simulated_shares
    return {f"{stage}_share": simulated[stage] - real[stage] for stage in real}


CRITERION = Criterion(
    description="Each stage makes up the same share of simulated replies as of real ones.",
    measure=measure,
    default_bound=0.08,
)
