"""How real customers write and behave, as rules that a prompt can state, each with turns that show it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

from walkaway.simulators.fitting.real_replies import RealReply
from walkaway.stats.style_features import count_words, turn_features

_LONGEST_QUOTE = 80  # characters
_RAREST_HABIT = 0.02
_MOST_HABITS = 4

_HABITS: dict[str, Callable[[RealReply, dict[str, float]], bool]] = {
    "refuse, stall or withdraw": lambda found, _: found.move == "resisting",
    "commit": lambda found, _: found.move == "deciding",
    "are three words or fewer": lambda _, features: bool(features.get("short")),
    "have no capital letter": lambda found, _: str(found.text).islower(),
    "ask a question": lambda found, _: any(mark in str(found.text) for mark in "?？"),
    "say please, thanks or sorry": lambda _, features: bool(features.get("polite")),
}


@dataclass(frozen=True)
class Habit:
    rule: str
    share: float
    examples: list[RealReply]


@dataclass(frozen=True)
class Habits:
    usual_words: int
    found: list[Habit]


def measure_habits(precedents: Sequence[RealReply]) -> Habits:
    replies = [(found, turn_features(found.text, found.language)) for found in precedents if found.text]
    habits = []
    for rule, applies in _HABITS.items():
        showing = [found for found, features in replies if applies(found, features)]
        quotable = [found for found in showing if len(str(found.text)) <= _LONGEST_QUOTE]
        if quotable and len(showing) >= _RAREST_HABIT * len(replies):
            habits.append(Habit(rule, len(showing) / len(replies), quotable))
    lengths = [count_words(str(found.text), found.language) for found, _ in replies]
    return Habits(max(1, round(median(lengths or [1]))), habits[:_MOST_HABITS])
