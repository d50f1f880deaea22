"""The criterion on Δ itself. It is off unless set, since even a perfect simulator scores above zero."""

from walkaway.stats.bootstrap import Draws
from walkaway.stats.criteria.criterion import Criterion
from walkaway.stats.labelled_probes import LabelledProbes


def measure(probes: LabelledProbes) -> Draws:
    return probes.figures.delta


CRITERION = Criterion(
    description="The simulator overstates non-buyers' interest no more than it does buyers'.",
    measure=measure,
    limit="at_most",
)
