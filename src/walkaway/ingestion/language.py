"""Tell which language a conversation is in.

Calling English foreign stops a run, so doubt is resolved as "und", never as another language.
"""

import re
import unicodedata
from functools import cache
from typing import Any

from walkaway.ingestion.language_codes import NAMES, UNDETERMINED, language_code, language_name

__all__ = ["UNDETERMINED", "detect_language", "language_code", "language_name"]

_CHARACTERS_READ = 2000
_MIN_LETTERS = 12
_MIN_CJK_CHARACTERS = 2
# How many other letters one CJK character outweighs: few in English prose, many in product names.
_CJK_WEIGHT_AGAINST_ENGLISH = 2
_CJK_WEIGHT_AGAINST_NAMES = 8
_MIN_KANA_SHARE = 0.1
# How many times likelier than English another language must be.
_MIN_ODDS_AGAINST_ENGLISH = 10.0
_MIN_ENGLISH_WORD_SHARE = 0.25

_NOT_PROSE = re.compile(r"https?://\S+|[a-z0-9.+_-]{1,64}@[a-z0-9.-]+|\[(?:email|phone|card)\]|<[^<>]*>")
_KANA = re.compile("[ぁ-ゖァ-ヺ]")
_HAN = re.compile("[㐀-䶿一-鿿]")
_HANGUL = re.compile("[가-힣]")
_STRETCHED_LETTER = re.compile(r"([a-z])\1{2,}")
_WORD = re.compile(r"[^\W\d_]+")
# The model learnt from edited prose and misreads chat shorthand. These words are rare in other languages.
_ENGLISH_WORD = re.compile(
    "the|and|you|your|it|that|this|what|how|much|with|not|but|can|are|have|hello|hey|yes|yeah|yep|yup|nah"
    "|nope|thanks|thx|ty|pls|plz|please|sure|good|fine|bye|idk|dunno|gonna|wanna|gotta|kinda|lemme|gimme"
    "|ur|im|dont|cant|maybe|later|nvm|btw|tbh|brb|omg|sup|wassup|dude|cheers|i|think|know"
)


def detect_language(text: str) -> str:
    """Return the ISO 639-1 code of the text's main language, or "und" if there is too little to tell."""
    prose = _NOT_PROSE.sub(" ", unicodedata.normalize("NFKC", text[:_CHARACTERS_READ]).lower())
    prose = _STRETCHED_LETTER.sub(r"\1", prose)
    words = _WORD.findall(prose)
    letters = sum(map(len, words))
    english_words = sum(bool(_ENGLISH_WORD.fullmatch(word)) for word in words)
    sounds_english = english_words >= _MIN_ENGLISH_WORD_SHARE * len(words)
    cjk_weight = _CJK_WEIGHT_AGAINST_ENGLISH if sounds_english else _CJK_WEIGHT_AGAINST_NAMES
    if by_script := _cjk_language(prose, letters, cjk_weight):
        return by_script
    if letters < _MIN_LETTERS:
        return UNDETERMINED
    if sounds_english:
        return "en"
    chances: dict[str, float] = dict(_identifier().rank(prose))
    best = max(chances, key=chances.__getitem__)
    if best == "en" or chances[best] > _MIN_ODDS_AGAINST_ENGLISH * chances["en"]:
        return best
    return UNDETERMINED


def _cjk_language(prose: str, letters: int, weight: int) -> str | None:
    kana, han, hangul = (len(script.findall(prose)) for script in (_KANA, _HAN, _HANGUL))
    cjk = kana + han + hangul
    if cjk < _MIN_CJK_CHARACTERS or cjk * weight < letters - cjk:
        return None
    if hangul > kana + han:
        return "ko"
    return "ja" if kana >= _MIN_KANA_SHARE * cjk else "zh"


@cache
def _identifier() -> Any:
    # Imported and unpacked on first use, which most commands never reach.
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # The model also knows creoles and dialects, which attract informal text in their parent language.
    identifier.set_languages([code for code in identifier.labels if code in NAMES])
    return identifier
