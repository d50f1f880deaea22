"""What every kind of result file is read into."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from walkaway.core import limits
from walkaway.core.errors import InputError
from walkaway.core.turns import Turn

PEOPLE = "people"
END_TOKEN = re.compile(r"###(?:STOP|TRANSFER|OUT-OF-SCOPE)###")
_SUCCESS_WITHIN = 1e-6


@dataclass(frozen=True)
class Attempt:
    """One trial of one task."""

    task: str
    trial: str | None
    is_success: bool
    place: str  # where it is in its file
    turns: tuple[Turn, ...] = ()  # what the two sides said, without tool calls
    group: str | None = None
    person: str | None = None
    survey: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        ids = (self.task, self.trial, self.group, self.person)
        limits.verify_lengths(self.place, (turn.text for turn in self.turns), ids)


@dataclass(frozen=True)
class Participant:
    """An agent or a simulator."""

    model: str | None = None  # as the file records it
    setup: str = ""  # hashes its prompt and settings, but nothing that could be a key
    given_name: str | None = None


@dataclass
class ResultFile:
    name: str
    form: str  # tau-bench, tau2-bench or table
    records: int
    attempts: list[Attempt]
    left_out: Counter[str]  # by reason
    agent: Participant = field(default_factory=Participant)
    simulator: Participant = field(default_factory=Participant)
    domain: str | None = None
    definitions: dict[str, str] = field(default_factory=dict)  # by task, a hash of what counts as success
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not self.attempts:
            why = f": all {self.records:,} are left out ({', '.join(self.left_out)})" if self.records else ""
            raise InputError(f"{self.name}: holds no run to score{why}.")
        places: dict[tuple[str | None, ...], str] = {}
        for attempt in self.attempts:
            key = (attempt.task, attempt.trial, attempt.group, attempt.person)
            if attempt.trial is not None and key in places:
                raise InputError(
                    f"{attempt.place}: the same task and trial as in {places[key]}. Give each run its own trial."
                )
            places[key] = attempt.place

    @property
    def is_people(self) -> bool:
        return self.simulator.given_name == PEOPLE


def is_success(reward: float) -> bool:
    return 1 - _SUCCESS_WITHIN <= reward <= 1 + _SUCCESS_WITHIN


def as_id(value: object) -> str:
    """A spreadsheet writes task 7 as 7.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", as_name(str(value)))


def as_name(text: str) -> str:
    """Without half emoji, which JSON can escape but no file can hold."""
    return " ".join(unicodedata.normalize("NFKC", text.encode(errors="replace").decode()).split())


def trials_of(attempts: Iterable[Attempt]) -> dict[str, list[bool]]:
    trials = defaultdict(list)
    for attempt in attempts:
        trials[attempt.task].append(attempt.is_success)
    return {
        task: trials[task] for task in sorted(trials, key=lambda task: (len(task) * task.isdecimal(), task))
    }
