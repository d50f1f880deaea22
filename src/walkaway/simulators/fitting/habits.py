"""How real customers write and behave, as rules that a prompt can state, each with turns that show it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

from walkaway.simulators.fitting.real_replies import RealReply
from walkaway.stats.style_features import turn_features
from walkaway.text.words import count_words

_LONGEST_QUOTE = 80  # characters
_RAREST_HABIT = 0.02
_MOST_HABITS = 4

_HABITS: dict[str, Callable[[RealReply, dict[str, float]], bool]] = {
    "refuse, stall or withdraw": lambda reply, _: reply.move == "resisting",
    "commit": lambda reply, _: reply.move == "deciding",
    "are three words or fewer": lambda _, features: bool(features.get("short")),
    "have no capital letter": lambda reply, _: str(reply.text).islower(),
    "ask a question": lambda reply, _: any(mark in str(reply.text) for mark in "?？"),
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
    shown: list[Habit]


def measure_habits(replies: Sequence[RealReply]) -> Habits:
    spoken = [(reply, turn_features(reply.text, reply.language)) for reply in replies if reply.text]
    habits = []
    for rule, applies in _HABITS.items():
        showing = [reply for reply, features in spoken if applies(reply, features)]
        quotable = [reply for reply in showing if len(str(reply.text)) <= _LONGEST_QUOTE]
        if quotable and len(showing) >= _RAREST_HABIT * len(spoken):
            habits.append(Habit(rule, len(showing) / len(spoken), quotable))
    lengths = [count_words(str(reply.text), reply.language) for reply, _ in spoken]
    return Habits(max(1, round(median(lengths or [1]))), habits[:_MOST_HABITS])
