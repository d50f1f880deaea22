"""The criterion on following what was said. Tracking alone can be earned by counting turns."""

from walkaway.criteria.criterion import Criterion

CRITERION = Criterion(
    description="Simulated customers react to what was said, and not only to the turn's number. Real ones score 1.",
    measure=lambda probes: probes.figures.listening,
    limit="between",
    ideal=1,
    default_bound=(0.5, 1.5),
)
