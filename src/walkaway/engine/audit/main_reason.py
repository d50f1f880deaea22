"""The one difference between real and simulated customers that explains a verdict best, in counts out of 100."""

from collections.abc import Collection
from dataclasses import dataclass

from walkaway.core.turns import DEPTH
from walkaway.criteria.assessment import Assessment
from walkaway.engine.audit.simulator_result import SimulatorResult
from walkaway.engine.audit.verdict_wording import bound_of, title_of, value_of
from walkaway.stats.bias import OUTCOMES

CUSTOMERS = {"non_buyers": "customers who did not buy", "buyers": "customers who bought"}
STAGE_ACTS = {
    "resisting": "said no or put it off",
    "exploring": "only chatted",
    "engaging": "showed interest",
    "considering": "weighed the price or terms",
    "deciding": "said yes",
}
_WORD_FAULTS = {
    "language": "were in the wrong language",
    "voice": "were an echo, an agent's line or word salad",
    "variety": "repeated a reply to another customer",
    "relevance": "fitted another chat better than their own",
}
# Those that anyone can see in the replies come first.
_ORDER = [
    *("language", "exit_rate", "walk_away_rate", "voice", "variety"),
    *(f"{stage}_share" for stage in ("resisting", "deciding", "considering", "engaging", "exploring")),
    *("marginal_bias", "excess_delta", "delta", "relevance", "tracking", "listening"),
]


@dataclass(frozen=True)
class Contrast:
    """How often real and simulated customers did something, as shares."""

    act: str
    real: float
    simulated: float


@dataclass(frozen=True)
class Reason:
    criterion: str
    sentence: str
    unit: str = ""  # what the contrasts are out of 100 of
    contrasts: tuple[Contrast, ...] = ()
    group: str | None = None  # this and `stage` are set if it is about one stage's share
    stage: str | None = None
    is_excess: bool = False  # the simulator does it more often than real customers


def per_100(share: float) -> int:
    return round(100 * share)


def main_reason(simulator: SimulatorResult) -> Reason | None:
    """For a simulator that has not failed, it is how often non-buyers say no."""
    failed = [criterion for criterion in simulator.criteria if criterion.status == "fail"]
    if failed:
        return _failure_of(simulator, min(failed, key=_rank))
    if second := [one for one in getattr(simulator.confirmation, "criteria", ()) if one.status == "fail"]:
        return Reason(
            "", f"By a second perceiver's labels, it is out of bounds on {title_of(second[0].name)}."
        )
    return _at_stage(simulator, "", "non_buyers", "resisting")


def change_between(
    before: SimulatorResult, after: SimulatorResult, criteria: Collection[str], is_worse: bool
) -> tuple[str, int, int, int] | None:
    """For a swap: what is counted, and its count for real customers and for each side."""
    further = after if is_worse else before
    for criterion in sorted((one for one in further.criteria if one.name in criteria), key=_rank):
        reason = _failure_of(further, criterion)
        if reason.group and reason.stage:
            act = STAGE_ACTS[reason.stage]
            reasons = [
                _at_stage(side, criterion.name, reason.group, reason.stage) for side in (before, after)
            ]
        else:
            act = reason.contrasts[0].act if reason.contrasts else ""
            reasons = [
                _failure_of(side, one)
                for side in (before, after)
                for one in side.criteria
                if one.name == criterion.name
            ]
        found = [contrast for one in reasons if one for contrast in one.contrasts if contrast.act == act]
        if len(found) == 2:
            old, new = found
            return f"{reason.unit}, {act}", per_100(old.real), per_100(old.simulated), per_100(new.simulated)
    return None


def _rank(criterion: Assessment) -> int:
    return _ORDER.index(criterion.name) if criterion.name in _ORDER else len(_ORDER)


def _failure_of(simulator: SimulatorResult, criterion: Assessment) -> Reason:
    name, value = criterion.name, criterion.value.estimate if criterion.value else 0
    found = None
    if name in _WORD_FAULTS and name in simulator.word_scores:
        real, simulated = (1 - score for score in simulator.word_scores[name])
        found = _counted(name, "replies", Contrast(_WORD_FAULTS[name], real, simulated))
    elif name in ("exit_rate", "walk_away_rate"):
        found = _at_exits(simulator, name)
    elif name in ("tracking", "listening"):
        found = _in_reactions(name, value)
    elif name in _ORDER and name not in _WORD_FAULTS:
        found = _widest_gap(simulator, name, value)
    figure = f"Its {title_of(name)} is {value_of(criterion)}, and should be {bound_of(criterion)}."
    return found or Reason(
        name, f"{figure} What is asked: {criterion.description}".removesuffix(" What is asked: ")
    )


def _counted(criterion: str, unit: str, contrast: Contrast) -> Reason:
    sentence = (
        f"Of 100 real {unit}, {per_100(contrast.real)} {contrast.act}; "
        f"of 100 simulated ones, {per_100(contrast.simulated)}."
    )
    return Reason(criterion, sentence, unit, (contrast,), is_excess=contrast.simulated > contrast.real)


def _at_exits(simulator: SimulatorResult, name: str) -> Reason | None:
    silence = simulator.silence
    rates = silence and (silence.rates["all"] if name == "exit_rate" else silence.walk_aways)
    if not (rates and rates.real and rates.simulated):
        return None
    act = "left without a word" if name == "exit_rate" else "walked away"
    contrast = Contrast(act, rates.real.estimate, rates.simulated.estimate)
    sentence = (
        f"After 100 messages from the agent, real customers {act} {_times(contrast.real)}; "
        f"the simulator did so {_times(contrast.simulated)}."
    )
    return Reason(
        name, sentence, "messages from the agent", (contrast,), is_excess=contrast.simulated > contrast.real
    )


def _times(share: float) -> str:
    return f"{per_100(share)} time{'s' * (per_100(share) != 1)}"


def _in_reactions(name: str, value: float) -> Reason:
    steps = per_100(abs(value))
    moved = f"{steps} step{'s' * (steps != 1)}{' the other way' * (value < 0)}"
    cause = "the conversation" if name == "tracking" else "what was said"
    sentence = (
        f"Where {cause} moves real customers 100 steps toward yes or no, it moves the simulator {moved}."
    )
    return Reason(
        name, sentence, "steps that real customers move", (Contrast(f"moved by {cause}", 1, value),)
    )


def _widest_gap(simulator: SimulatorResult, name: str, value: float) -> Reason | None:
    """Of the stages' shares, the one that pulls furthest the way in which the criterion failed."""
    sign, pulls = 1 if value > 0 else -1, {}
    for group, is_buyer in OUTCOMES.items():
        sides = simulator.shares["stage"][group]
        for stage, depth in DEPTH.items() if sides else ():
            assert sides
            warmth = 1 if depth > DEPTH["engaging"] else -1 if depth < DEPTH["engaging"] else 0
            if name.endswith("_share"):
                way = sign * (name == f"{stage}_share")
            else:
                way = warmth * (sign if name == "marginal_bias" or not is_buyer else -sign)
            # Non-buyers' refusals are what a reader came for, so their gaps count for more.
            weight = (1 if is_buyer else 2) * (2 if stage == "resisting" else 1)
            pulls[group, stage] = (
                way * weight * (per_100(sides.simulated[stage]) - per_100(sides.real[stage]))
            )
    best = max(pulls, key=pulls.__getitem__, default=None)
    return _at_stage(simulator, name, *best) if best and pulls[best] > 0 else None


def _at_stage(simulator: SimulatorResult, criterion: str, group: str, stage: str) -> Reason | None:
    if not (sides := simulator.shares["stage"][group]):
        return None
    real, simulated = sides.real[stage], sides.simulated[stage]
    unit = f"replies from {CUSTOMERS[group]}"
    sentence = (
        f"Of 100 {unit}, {per_100(real)} {STAGE_ACTS[stage]}; the simulator did so in {per_100(simulated)}."
    )
    if sides.probes < 100:
        sentence += f" That is scaled up from {sides.probes}."
    contrasts = tuple(Contrast(act, sides.real[one], sides.simulated[one]) for one, act in STAGE_ACTS.items())
    return Reason(criterion, sentence, unit, contrasts, group, stage, simulated > real)
