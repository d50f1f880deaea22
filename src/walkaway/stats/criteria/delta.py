"""The criterion on Δ itself. It is off unless set, since even a perfect simulator scores above zero."""

from walkaway.stats.criteria.criterion import Criterion

CRITERION = Criterion(
    description="The simulator overstates non-buyers' interest no more than it does buyers'.",
    measure=lambda probes: probes.figures.delta,
    limit="at_most",
)
