"""The criterion on Δ itself. It is off unless set, since even a perfect simulator scores above zero."""

from walkaway.criteria.criterion import Criterion
from walkaway.stats.figure import Figure

CRITERION = Criterion(
    description="The simulator overstates non-buyers' interest no more than it does buyers'.",
    measure=lambda probes: Figure(probes.figures.delta, customers=probes.customers_in_smaller_group),
    limit="at_most",
)
