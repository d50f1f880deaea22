"""USI-style features of what a customer writes: per turn, and per conversation.

A feature that the language does not allow is absent from the result, never zero.
"""

import math
import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from walkaway.text.words import CHARACTER_OR_WORD, SPACED_WORD, count_words, normalised

_UNSEGMENTED = frozenset({"th", "lo", "km", "my", "bo", "dz"})  # no spaces, and no rule here to split them
_CHARACTERS_IN_THREE_WORDS = {"ja": 6, "zh": 5}
_SHORT_TURN_WORDS = 3
_DASH = re.compile(r"[—―]|--|–(?!\d)| - (?!\d)")  # not ranges, nor the katakana length mark
_MAY_IDENTIFY = re.compile(r"[\d@\[]")
_IDENTIFIER = re.compile(
    r"\[(?:email|phone|card|account|code)\]|(?<![\w.+-])[\w.+-]+@[\w.-]+|(?<![\w$.,-])(?=[\w-]*\d{3})[\w-]{5,}+(?![円元块])",
    re.ASCII,
)
_NOT_LETTERS = re.compile(r"[\W_]+")
_LONGEST_ACKNOWLEDGEMENT = 24


def turn_features(text: str, language: str) -> dict[str, float]:
    return _turn_features(normalised(text), language)


def conversation_features(turns: Sequence[str], language: str, *, is_whole: bool = False) -> dict[str, float]:
    """The means over one customer's turns, and what only several turns can show.

    `is_whole` says that these are all the turns, in order, which adds the features of the opening.
    """
    if not turns:
        return {}
    texts = [normalised(turn) for turn in turns]
    each = [_turn_features(text, language) for text in texts]
    features = {name: sum([turn[name] for turn in each]) / len(each) for name in each[0]}
    if not (mean := features.get("words")):
        return features
    lengths = [turn["words"] for turn in each]
    if len(turns) > 1:
        features["length_variation"] = math.dist(lengths, [mean] * len(turns)) / len(turns) ** 0.5 / mean
        features["repeated_trigram"] = float(_repeats_trigram(texts, language))
    if is_whole:
        features["opening_words"] = lengths[0]
        features["front_loading"] = sum(lengths[:2]) / sum(lengths)
    return features


def _turn_features(text: str, language: str) -> dict[str, float]:
    features = {
        "dash": 1.0 if _DASH.search(text) else 0.0,
        "identifiers": float(len(_IDENTIFIER.findall(text))) if _MAY_IDENTIFY.search(text) else 0.0,
    }
    if language not in _UNSEGMENTED:
        words = count_words(text, language)
        features |= {"words": float(words), "short": float(words <= _SHORT_TURN_WORDS)}
    for name, pattern in _patterns(language).items():
        if name == "acknowledgement":
            bare = _NOT_LETTERS.sub("", text)
            features[name] = 1.0 if len(bare) <= _LONGEST_ACKNOWLEDGEMENT and pattern.fullmatch(bare) else 0.0
        else:
            features[name] = 1.0 if pattern.search(f" {text}") else 0.0
    return features


def _repeats_trigram(texts: Sequence[str], language: str) -> bool:
    size = _CHARACTERS_IN_THREE_WORDS.get(language, 3)
    splitter = CHARACTER_OR_WORD if language in _CHARACTERS_IN_THREE_WORDS else SPACED_WORD
    seen: set[tuple[str, ...]] = set()
    for text in texts:
        tokens = splitter.findall(text)
        trigrams = set(zip(*(tokens[start:] for start in range(size)), strict=False))
        if not seen.isdisjoint(trigrams):
            return True
        seen |= trigrams
    return False


@cache
def _patterns(language: str) -> dict[str, re.Pattern[str]]:
    lists = tomllib.loads(files("walkaway.stats").joinpath("style_words.toml").read_text("utf-8"))
    patterns = {}
    for name, entries in lists.get(language, {}).items():
        any_entry = f"(?:{'|'.join(entries)})"
        if name == "acknowledgement":
            any_entry = f"{any_entry.replace(' ', '')}+"
        elif language not in _CHARACTERS_IN_THREE_WORDS:
            # Starting on a set of characters lets the search skip ahead, which \b does not.
            any_entry = rf"[ -/:-@\n—–“]{any_entry}\b"
        patterns[name] = re.compile(any_entry)
    return patterns
