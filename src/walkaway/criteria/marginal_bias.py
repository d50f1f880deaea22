"""The criterion on the mean stage."""

from walkaway.criteria.criterion import Criterion

CRITERION = Criterion(
    description="On average, simulated customers are as many stages from buying as real ones.",
    measure=lambda probes: probes.figures.marginal_bias,
    default_bound=0.20,
)
