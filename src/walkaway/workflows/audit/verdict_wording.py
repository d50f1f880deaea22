"""The verdict and its criteria, in words and tables."""

from walkaway.stats.bias import Bias
from walkaway.stats.criteria.assessment import Assessment
from walkaway.stats.formatting import MISSING, interval, is_in_points, signed
from walkaway.stats.verdict import FEWEST_CONVERSATIONS, Judgement


def title_of(name: str) -> str:
    return " ".join("Δ" if word == "delta" else word for word in name.split("_"))


def heading_of(name: str) -> str:
    title = title_of(name)
    return title[0].upper() + title[1:] + (", points" if is_in_points(name) else "")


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
        return f"about {criterion.conversations_needed:,} conversations would settle it"
    has_interval = criterion.value is not None and criterion.value.low is not None
    return "too near the bound to settle" if has_interval else "too little data"


def explain_verdict(judgement: Judgement, bias: Bias) -> str:
    def named(status: str) -> str:
        return ", ".join(
            title_of(criterion.name) for criterion in judgement.criteria if criterion.status == status
        )

    sentences = []
    if judgement.verdict == "fail":
        sentences.append(f"It is out of bounds on: {named('fail')}.")
        if min(bias.buyers, bias.non_buyers) < FEWEST_CONVERSATIONS:
            sentences.append(
                f"With under {FEWEST_CONVERSATIONS} buyers or non-buyers, even a perfect simulator often fails "
                "by chance, so check this on a larger sample."
            )
    elif judgement.verdict == "pass":
        sentences.append("It is within bounds on every criterion that these logs can test.")
    elif named("inconclusive"):
        sentences.append(f"Not settled: {named('inconclusive')}.")
        if judgement.conversations_needed:
            sentences.append(
                f"A sample of about {judgement.conversations_needed:,} conversations would probably decide."
            )
    if judgement.obstacles and judgement.verdict != "fail":
        sentences.append(f"It cannot pass on this sample: {'; '.join(judgement.obstacles)}.")
    if named("uninformative"):
        sentences.append(f"These logs cannot test: {named('uninformative')}.")
    if judgement.is_marginal_realism_trap and bias.delta and judgement.excess_delta:
        sentences.append(
            "Beware the marginal-realism trap: it is right on average, but not for buyers and non-buyers apart. "
            f"Of its Δ of {signed(bias.delta.estimate)}, the excess is {interval(judgement.excess_delta)}."
        )
    return " ".join(sentences)
