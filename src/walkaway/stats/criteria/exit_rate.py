"""The criterion on leaving without a word."""

from walkaway.stats.bootstrap import Draws
from walkaway.stats.criteria.criterion import Criterion
from walkaway.stats.labelled_probes import Figure, LabelledProbes
from walkaway.stats.marginal import has_spot_probes


def measure(probes: LabelledProbes) -> Draws | Figure:
    if not has_spot_probes(probes.pairs):
        return probes.untestable("there are no spot probes")
    return probes.figures.exit_rate


CRITERION = Criterion(
    description="Simulated customers leave without a word as often as real ones.",
    measure=measure,
    default_bound=0.05,
)
