"""The criterion on the part of Δ that could be avoided."""

from walkaway.stats.bootstrap import CRITERION_LEVEL, Estimate, high_end
from walkaway.stats.criteria.criterion import Criterion
from walkaway.stats.labelled_probes import Figure, LabelledProbes


def measure(probes: LabelledProbes) -> Figure:
    figures = probes.figures
    blind = Estimate.of(figures.blind_delta - figures.reference_delta, CRITERION_LEVEL)
    is_lax = high_end(blind) <= probes.bounds["excess_delta"]
    return Figure(figures.excess_delta, "even a blind simulator would pass" if is_lax else None)


CRITERION = Criterion(
    description="The simulator tells buyers from non-buyers as well as a predictor that reads the same history.",
    measure=measure,
    limit="at_most",
    default_bound=0.15,
    # A bound too lax to catch a blind simulator can still be broken, and that counts.
    can_fail_when_uninformative=True,
)
