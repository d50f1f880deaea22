"""The example turns that the embedded perceiver learns from. They are model-written and model-labelled.

A file's name starts with its language. `> TACTIC | ASK | text` is an agent's turn, and each `LETTER | text`
below it is one reply that a customer might give.
"""

import hashlib
from dataclasses import dataclass
from importlib.resources import files

from walkaway.core.turns import STAGES

# What an agent's turn asks for decides what a bare "yes" or "fine" means.
ASKS = ("small-talk", "information", "interest", "terms", "commitment", "nothing")
_STAGES_BY_LETTER = dict(zip("RXECD", STAGES, strict=True))


@dataclass(frozen=True)
class AgentExample:
    tactic: str
    ask: str
    text: str


@dataclass(frozen=True)
class CustomerExample:
    stage: str
    ask: str | None  # None: the stage is the same after any agent's turn
    text: str


def read_examples(language: str) -> tuple[list[AgentExample], list[CustomerExample]]:
    agent, customer = [], []
    for text in _texts(f"{language}_"):
        ask = None
        for line in text.splitlines():
            if line.startswith("> "):
                agent.append(AgentExample(*line[2:].split(" | ", 2)))
                ask = agent[-1].ask
            else:
                letter, reply = line.split(" | ", 1)
                customer.append(CustomerExample(_STAGES_BY_LETTER[letter], ask, reply))
    return agent, customer


def examples_digest() -> str:
    return hashlib.sha256("".join(_texts()).encode()).hexdigest()


def _texts(start: str = "") -> list[str]:
    found = sorted((files("walkaway.perceivers") / "examples").iterdir(), key=lambda file: file.name)
    return [file.read_text(encoding="utf-8") for file in found if file.name.startswith(start)]
