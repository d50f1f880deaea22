"""The stock of lines, read from the files under `phrases/`."""

import tomllib
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict

_PHRASES = Path(__file__).parent / "phrases"


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.model_validate(tomllib.loads(path.read_text(encoding="utf-8")))


class Exchange(_Table):
    """Ways for a customer to say one thing, shortest first, and replies that fit them all."""

    say: list[str]
    reply: list[str]


class Need(Exchange):
    occupations: list[str] = []
    """Who might have this need; anyone, if empty."""


class Objection(Exchange):
    blocker: str
    accept: list[str]
    reject: list[str]


class Business(_Table):
    name: str
    link: str
    amount: int
    discover: list[str]
    """Asks for one of the `needs`."""
    needs: list[Need]
    vague: list[str]
    """Answers from a customer who names no need."""
    probe: list[str]
    """Asks for one of the `situations`."""
    situations: list[Exchange]
    overview: list[str]
    quote: list[str]
    questions: list[Exchange]
    objections: list[Objection]
    support: list[Exchange]


class Common(_Table):
    agent: dict[str, list[str]]
    customer: dict[str, list[str]]
    terms: list[Exchange]


class People(_Table):
    regions: list[str]
    sources: list[str]
    agents: list[str]
    mailboxes: list[str]
    occupations: dict[str, tuple[int, int]]


COMMON = Common.read(_PHRASES / "common.toml")
PEOPLE = People.read(_PHRASES / "people.toml")
BUSINESSES = [Business.read(path) for path in sorted((_PHRASES / "businesses").glob("*.toml"))]
