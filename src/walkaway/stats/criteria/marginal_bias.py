"""The criterion on the mean stage."""

from walkaway.stats.bootstrap import Draws
from walkaway.stats.criteria.criterion import Criterion
from walkaway.stats.labelled_probes import LabelledProbes


def measure(probes: LabelledProbes) -> Draws:
    return probes.figures.marginal_bias


CRITERION = Criterion(
    description="On average, simulated customers are as many stages from buying as real ones.",
    measure=measure,
    default_bound=0.20,
)
