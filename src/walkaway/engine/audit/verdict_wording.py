"""The verdict and its criteria, in words and tables."""

from walkaway.criteria.assessment import Assessment
from walkaway.criteria.verdict import HARDLY_VARY, Judgement
from walkaway.stats.bias import Bias
from walkaway.stats.formatting import MISSING, interval, is_in_points, signed

_TOO_NEAR = "too near the bound, for so wide an interval, to say what would settle it"
_SHORTFALLS = {
    "relevance": "Its replies do not answer what the agent said.",
    "variety": "It gives the same replies to different customers.",
    "language": "It answers in the wrong language.",
    "voice": "Many of its replies are no customer's own sentence.",
}


def title_of(name: str) -> str:
    words = name.replace("walk_away", "walk-away").split("_")
    return " ".join("Δ" if word == "delta" else word for word in words)


def heading_of(name: str) -> str:
    title = title_of(name)
    return (
        title[0].upper()
        + title[1:]
        + (", points" if is_in_points(name) else ", shortfall" if name in _SHORTFALLS else "")
    )


def value_of(criterion: Assessment) -> str:
    if criterion.value is None:
        return MISSING
    return interval(criterion.value, 100, 1) if is_in_points(criterion.name) else interval(criterion.value)


def bound_of(criterion: Assessment) -> str:
    scale = 100 if is_in_points(criterion.name) else 1
    high = f"{scale * criterion.bound_high:g}"
    if criterion.bound_low is None:
        return f"at most {high}"
    return (
        f"within ±{high}"
        if criterion.bound_low == -criterion.bound_high
        else f"{scale * criterion.bound_low:g} to {high}"
    )


def remark_on(criterion: Assessment) -> str:
    if criterion.status != "inconclusive":
        return criterion.reason or ""
    if criterion.conversations_needed:
        size = _sample_size(criterion.conversations_needed, criterion.conversations_range)
        return "; ".join(filter(None, [criterion.reason, f"{size} would settle it"]))
    has_interval = criterion.value is not None and criterion.value.low is not None
    return criterion.reason or (_TOO_NEAR if has_interval else "too little data")


def _sample_size(needed: int, likely: tuple[int, int] | None) -> str:
    """Runs of earlier versions have no range."""
    return f"{likely[0]:,} to {likely[1]:,} conversations" if likely else f"about {needed:,} conversations"


def _in_plain_words(criterion: Assessment) -> str | None:
    if criterion.status != "fail" or not criterion.value:
        return None
    if criterion.name == "exit_rate" and criterion.value.estimate < 0:
        return "It keeps talking where real customers fall silent."
    return _SHORTFALLS.get(criterion.name)


def explain_verdict(judgement: Judgement, bias: Bias) -> str:
    def named(status: str) -> str:
        return ", ".join(
            title_of(criterion.name) for criterion in judgement.criteria if criterion.status == status
        )

    sentences = []
    if judgement.verdict == "fail":
        sentences.append(f"It is out of bounds on: {named('fail')}.")
        sentences += filter(None, map(_in_plain_words, judgement.criteria))
    elif judgement.verdict == "pass":
        sentences.append("It is within bounds on every criterion that these logs can test.")
    elif named("inconclusive"):
        sentences.append(f"Not settled: {named('inconclusive')}.")
        if judgement.conversations_needed:
            size = _sample_size(judgement.conversations_needed, judgement.conversations_range)
            sentences.append(f"A sample of {size} would probably decide.")
        elif not judgement.obstacles and _TOO_NEAR in map(remark_on, judgement.criteria):
            sentences.append("A figure lies too near its bound to say what sample would settle it.")
    if judgement.obstacles and judgement.verdict != "fail":
        sentences.append(f"It cannot pass on this sample: {'; '.join(judgement.obstacles)}.")
    elif any(HARDLY_VARY in obstacle for obstacle in judgement.obstacles):
        sentences.append(
            f"Its stages say little, because {'; '.join(judgement.obstacles)}. Check the perceiver."
        )
    if named("uninformative"):
        sentences.append(f"These logs cannot test: {named('uninformative')}.")
    if judgement.is_marginal_realism_trap and bias.delta and judgement.excess_delta:
        sentences.append(
            "Beware the marginal-realism trap: it is right on average, but not for buyers and non-buyers apart. "
            f"Of its Δ of {signed(bias.delta.estimate)}, the excess is {interval(judgement.excess_delta)}."
        )
    return " ".join(sentences)
