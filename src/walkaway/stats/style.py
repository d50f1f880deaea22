"""How much simulated customers sound like real ones, after the User-Sim Index (arXiv:2603.11245)."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import pandas as pd

from walkaway.stats.style_features import conversation_features

DIMENSIONS = {
    "D1 style": (
        "polite",
        "short",
        "dash",
        "acknowledgement",
        "length_variation",
        "repeated_trigram",
        "agent_like",
    ),
    "D2 information": ("front_loading", "identifiers", "words", "opening_words"),
    "D3 clarification": ("hedge", "certainty", "pushback", "clarifying_question", "information_question"),
    "D4 reaction to errors": ("upset", "blame", "change_of_plan"),
}
_OF_THE_OPENING = ("front_loading", "opening_words")
_OF_SEVERAL_TURNS = ("length_variation", "repeated_trigram")
_FEWEST_SIGHTINGS = 5  # conversations
_RARE_SHARE = 0.05

Features = Mapping[str, float]


@dataclass(frozen=True)
class Feature:
    name: str
    conversations: int  # the fewer of the two sides' that it was measured on
    real: float | None
    simulated: float | None
    score: float | None  # 0 to 1
    why_unmeasured: str | None


@dataclass(frozen=True)
class Dimension:
    name: str
    score: float | None  # 0 to 100
    features: list[Feature]


@dataclass(frozen=True)
class Style:
    name: str
    score: float | None  # 0 to 100
    parts_used: list[str]
    conversations: int
    dimensions: list[Dimension]


def compare_style(frame: pd.DataFrame) -> Style:
    """On the probes that both sides answered, whether or not the perceiver could label them."""
    rows = frame.reindex(columns=["conversation_id", "language", "real_text", "simulated_text"])
    rows = rows[~frame["has_left"]].dropna(subset=["real_text", "simulated_text"])
    real: dict[tuple[str, str], list[str]] = defaultdict(list)
    simulated: dict[tuple[str, str], list[str]] = defaultdict(list)
    for conversation_id, language, real_text, simulated_text in rows.to_numpy(dtype=object):
        key = (conversation_id, language if isinstance(language, str) else "und")
        real[key].append(real_text)
        simulated[key].append(simulated_text)
    return score_style(
        [conversation_features(turns, language) for (_, language), turns in real.items()],
        [conversation_features(turns, language) for (_, language), turns in simulated.items()],
    )


def score_style(real: Sequence[Features], simulated: Sequence[Features]) -> Style:
    """Each side holds one result of `conversation_features` per conversation."""
    dimensions = []
    for title, names in DIMENSIONS.items():
        features = [_compare(name, real, simulated) for name in names]
        score = _mean(feature.score for feature in features)
        dimensions.append(Dimension(title, None if score is None else 100 * score, features))
    return Style(
        name="USI-style",
        score=_mean(dimension.score for dimension in dimensions),
        parts_used=[dimension.name for dimension in dimensions if dimension.score is not None],
        conversations=min(len(real), len(simulated)),
        dimensions=dimensions,
    )


def _compare(name: str, real: Sequence[Features], simulated: Sequence[Features]) -> Feature:
    sides = [[features[name] for features in side if name in features] for side in (real, simulated)]
    conversations = min(map(len, sides))
    if not conversations:
        return Feature(name, 0, None, None, None, _why_absent(name) if real and simulated else "no turns")
    human, model = map(fmean, sides)
    if human + model == 0:
        return Feature(name, conversations, 0.0, 0.0, None, "on neither side")
    # One stray word would otherwise score zero, and could take a whole dimension with it.
    if all(sum(map(bool, side)) < min(_FEWEST_SIGHTINGS, _RARE_SHARE * len(side)) for side in sides):
        return Feature(name, conversations, human, model, None, "too rare on both sides")
    return Feature(name, conversations, human, model, 2 * min(model, human) / (model + human), None)


def _why_absent(name: str) -> str:
    if name in _OF_THE_OPENING:
        return "needs whole conversations"
    if name in _OF_SEVERAL_TURNS:
        return "needs two turns with countable words"
    return "no word list for the language"


def _mean(scores: Iterable[float | None]) -> float | None:
    measured = [score for score in scores if score is not None]
    return fmean(measured) if measured else None
