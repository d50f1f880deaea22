"""The criterion on following the conversation."""

from walkaway.criteria.criterion import Criterion

CRITERION = Criterion(
    description="Simulated customers react to the conversation as strongly as real ones, which scores 1.",
    measure=lambda probes: probes.figures.tracking,
    limit="between",
    ideal=1,
    default_bound=(0.5, 1.5),
)
