"""Who is writing: a profile that the logs show, and an intent and a voice that they do not."""

import re
from dataclasses import dataclass
from random import Random

from .phrasebook import BUSINESSES, PEOPLE, Business, Need

# Hidden intent: its share of visitors, and how warm to the offer such a visitor starts, from 0 to 1.
_INTENTS = {"ready": (0.26, 0.74), "weighing": (0.42, 0.48), "browsing": (0.32, 0.25)}
_VOICES = ("terse", "plain", "chatty", "sloppy")
_SHORTHAND = {"you": "u", "thanks": "thx", "please": "pls", "okay": "ok", "probably": "prob"}


@dataclass(frozen=True)
class Customer:
    id: str
    business: Business
    need: Need
    profile: dict[str, str | int]
    warmth: float
    voice: str
    email: str
    phone: str

    def word(self, alternatives: list[str], rng: Random) -> str:
        """Choose among alternatives, which run from shortest to longest, and type it in this voice."""
        low, high = {"terse": (0, 0.5), "plain": (0.3, 0.9), "chatty": (0.55, 1)}.get(self.voice, (0, 0.85))
        line = alternatives[int(rng.uniform(low, high) * len(alternatives))]
        if self.voice == "sloppy":
            return " ".join(_mistype(word, rng) for word in line.lower().rstrip(".").split())
        return line + "." if self.voice == "chatty" and line[-1].isalpha() else line


def draw_customer(number: int, rng: Random) -> Customer:
    """The profile is drawn apart from the intent, so it says nothing about the outcome."""
    business = rng.choice(BUSINESSES)
    need = rng.choice(business.needs)
    occupation = rng.choice(need.occupations or list(PEOPLE.occupations))
    shares, warmths = zip(*_INTENTS.values(), strict=True)
    return Customer(
        id=f"customer-{number:04d}",
        business=business,
        need=need,
        profile={
            "age": rng.randint(*PEOPLE.occupations[occupation]),
            "region": rng.choice(PEOPLE.regions),
            "occupation": occupation,
            "came_from": rng.choice(PEOPLE.sources),
        },
        warmth=rng.choices(warmths, shares)[0] + rng.uniform(-0.12, 0.12),
        voice=rng.choice(_VOICES),
        email=f"{rng.choice(PEOPLE.mailboxes)}{rng.randint(2, 99)}@example.com",
        phone=rng.choice(["(312) 555-01{:02d}", "503-555-01{:02d}", "617 555 01{:02d}"]).format(
            rng.randrange(100)
        ),
    )


def _mistype(word: str, rng: Random) -> str:
    word = re.sub(r"(?<=[a-z])'(?=[mts])|,$", "", word)
    if word in _SHORTHAND and rng.random() < 0.6:
        return _SHORTHAND[word]
    if word.isalpha() and len(word) > 4 and rng.random() < 0.08:
        at = rng.randrange(1, len(word) - 1)
        return word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    return word
