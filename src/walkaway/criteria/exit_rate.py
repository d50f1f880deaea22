"""The criterion on leaving without a word."""

from walkaway.criteria.criterion import Criterion
from walkaway.stats.bootstrap import Draws
from walkaway.stats.figure import Figure
from walkaway.stats.figures import exit_probes, exits_of_kind, has_two_exits
from walkaway.stats.labelled_probes import LabelledProbes
from walkaway.stats.marginal import has_spot_probes


def measure(probes: LabelledProbes) -> dict[str, Draws] | Figure:
    if not has_spot_probes(probes.pairs):
        return probes.untestable("there are no spot probes")
    figures = {"exit_rate": probes.figures.exit_rate}
    if has_two_exits(probes.pairs):
        real, simulated = exits_of_kind(exit_probes(probes.pairs), is_paying=False)
        figures["walk_away_rate"] = probes.mean(1.0 * simulated - real)
    return figures


CRITERION = Criterion(
    description="Simulated customers leave without a word as often as real ones.",
    measure=measure,
    default_bound=0.05,
)
