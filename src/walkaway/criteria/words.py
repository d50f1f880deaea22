"""The criteria on the words. Each figure is a shortfall against the real replies to the same probes."""

from functools import partial

from walkaway.criteria.criterion import Criterion
from walkaway.stats.bootstrap import Draws
from walkaway.stats.figure import Figure
from walkaway.stats.labelled_probes import LabelledProbes

_BY_LUCK = 0.5
_NO_REPLIES = "there are no replies to compare"


def _relevance(probes: LabelledProbes) -> Figure:
    real, simulated = probes.score("real_relevance"), probes.score("simulated_relevance")
    if real.isna().all():
        has_replies = probes.score("real_variety").notna().any()
        return probes.untestable("no sentence encoder compared the replies" if has_replies else _NO_REPLIES)
    return Figure.of_ratio(
        probes.mean_score(real - simulated),
        probes.mean_score(real - _BY_LUCK),
        "real replies are not shown to fit their own agent turn better than another",
    )


def _shortfall(name: str, lacking: str, probes: LabelledProbes) -> Draws | Figure:
    real, simulated = probes.score(f"real_{name}"), probes.score(f"simulated_{name}")
    if real.isna().all():
        return probes.untestable(_NO_REPLIES)
    if real.mean() < _BY_LUCK:
        return probes.untestable(lacking)
    return probes.mean_score(real - simulated)


def _detection(probes: LabelledProbes) -> Draws | Figure:
    scores = probes.score("is_detected")
    return probes.mean_score(scores - _BY_LUCK) if scores.notna().any() else probes.untestable(_NO_REPLIES)


RELEVANCE = Criterion(
    description="Simulated replies answer the agent's last turn. Real ones score 0, and unrelated ones 1.",
    measure=_relevance,
    limit="at_most",
    default_bound=0.65,
)
VARIETY = Criterion(
    description="Simulated customers repeat each other's replies not much more often than real ones do.",
    measure=partial(_shortfall, "variety", "most real replies are repeats too"),
    limit="at_most",
    default_bound=0.2,
)
LANGUAGE = Criterion(
    description="Simulated replies are in the conversation's language about as often as real ones.",
    measure=partial(_shortfall, "language", "most real replies are in another language than their chat"),
    limit="at_most",
    default_bound=0.1,
)
VOICE = Criterion(
    description="Simulated replies are a customer's own sentences: no echo, no agent's line and no word salad.",
    measure=partial(_shortfall, "voice", "these logs do not show what a customer's sentence is like"),
    limit="at_most",
    default_bound=0.2,
)
DETECTION = Criterion(
    description="A classifier picks the simulated reply from a pair not much more than half the time, which scores 0.",
    measure=_detection,
    limit="at_most",
)
