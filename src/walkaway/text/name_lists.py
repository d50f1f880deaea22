"""Lists of people's names, from Faker and Mimesis, and an English dictionary to tell them from words."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.resources import files
from json import loads
from typing import Any

from english_words import get_english_words_set

_WORDS = tomllib.loads((files("walkaway.text") / "name_words.toml").read_text(encoding="utf-8"))
NEVER, _ALSO_WORDS, _ALSO_THINGS, NOT_IN_STREETS = (
    frozenset(_WORDS[key].split()) for key in ("never", "also_words", "also_things", "not_in_streets")
)
DOUBTFUL = _ALSO_WORDS | _ALSO_THINGS
_USUAL_LOCALES = "en_US en_GB"
_LOCALES = (
    "en en_IE en_IN en_KE en_NG en_NZ en_PK de_DE es_ES es_MX fr_FR it_IT nl_NL pl_PL pt_BR tr_TR ja_JP zh_CN"
)
_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e"))


@dataclass(frozen=True)
class NameLists:
    """All in lower case."""

    usual_first: frozenset[str]  # the commonest in English
    usual_last: frozenset[str]
    first: frozenset[str]
    last: frozenset[str]
    everyday: frozenset[str]
    dictionary: frozenset[str]

    def is_sure(self, word: str) -> bool:
        return word in self.usual_first and word not in DOUBTFUL

    def is_listed(self, word: str) -> bool:
        return word in self.first or word in self.last

    def is_word(self, word: str) -> bool:
        """Whether it has another meaning than a person's name."""
        if word in NEVER or word in DOUBTFUL:
            return True
        if self.is_sure(word):
            return False
        stems = [word.removesuffix(ending) + stem for ending, stem in _ENDINGS if word.endswith(ending)]
        known = self.everyday if self.is_listed(word) else self.dictionary
        return word in self.dictionary or any(stem in known for stem in stems)


@cache
def name_lists() -> NameLists:
    def faker(locales: str, part: str) -> set[str]:
        people = [import_module(f"faker.providers.person.{locale}").Provider for locale in locales.split()]
        kinds = (f"{part}_names", f"{part}_romanized_names")
        return {
            name.lower() for person in people for kind in kinds for name in getattr(person, kind, ())
        } - NEVER

    def mimesis(locales: str, part: str) -> set[str]:
        names: set[str] = set()
        for locale in locales.split():
            listed: Any = loads((files("mimesis") / "datasets" / locale / "person.json").read_bytes())[part]
            names.update(*listed.values() if isinstance(listed, dict) else [listed])
        return {name.lower() for name in names if len(name) > 1 or not name.isascii()} - NEVER

    usual_first, usual_last = faker(_USUAL_LOCALES, "first") | _ALSO_WORDS, faker(_USUAL_LOCALES, "last")
    first = (
        usual_first | faker(_LOCALES, "first") | mimesis("en en-gb en-au ja de es fr it nl pl pt sv", "names")
    )
    last = usual_last | faker(_LOCALES, "last") | mimesis("en ja", "surnames")
    english = import_module("faker.providers.lorem.en_US").Provider
    everyday = {
        word.lower() for words in (english.word_list, *english.parts_of_speech.values()) for word in words
    }
    # The dictionary's proper nouns are places and peoples, once the names are taken out.
    dictionary = everyday | {
        word.lower()
        for word in get_english_words_set(["web2"])
        if word.islower() or not (word.lower() in first or word.lower() in last)
    }
    return NameLists(*map(frozenset, (usual_first, usual_last, first, last, everyday, dictionary)))
