"""Tell which language a conversation is in, and give each language one code and one name.

Calling English foreign stops a run, so doubt is resolved as "und", never as another language.
"""

import re
import unicodedata
from functools import cache
from typing import Any

import langcodes

from walkaway.text.words import LETTERS

UNDETERMINED = "und"

# Codes and names reach stored results, so the set of spellings is fixed. Logs may name the first group in
# the language itself, as in "Deutsch".
_SELF_NAMED = (
    "ar bg ca cs cy da de el es et eu fa fi fr gl he hi hr hu is it ja ko lt lv nl no pl pt ro ru sk sl sq sr "
    "sv sw th tr uk zh"
)
_OTHERS = "af am az be bn en ga gu hy id ka kk km kn lo mk ml mn mr ms my ne pa si ta te tl ur uz vi"
_CODES = f"{_SELF_NAMED} {_OTHERS}".split()
_NAMES = {"bn": "Bengali"}  # langcodes says Bangla
_ALIASES = {
    "ar": "arb", "bn": "bangla", "es": "espanol castellano", "fa": "farsi", "fr": "francais", "he": "iw",
    "id": "in", "ja": "jp", "ms": "melayu", "nl": "flemish", "no": "nb nob nn nno", "pt": "portugues",
    "sr": "srpski", "tl": "fil filipino", "vi": "việt", "zh": "cmn cn mandarin 简体中文 繁體中文 汉语",
}  # fmt: skip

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

_NOT_PROSE = re.compile(
    r"https?://\S+|[a-z0-9.+_-]{1,64}@[a-z0-9.-]+|\[(?:email|phone|card|name|address|account|code)(?: \d+)?\]|<[^<>]*>"
)
_KANA = re.compile("[ぁ-ゖァ-ヺ]")
_HAN = re.compile("[㐀-䶿一-鿿]")
_HANGUL = re.compile("[가-힣]")
_STRETCHED_LETTER = re.compile(r"([a-z])\1{2,}")
# The model learnt from edited prose and misreads chat shorthand. These words are rare in other languages.
_ENGLISH_WORD = re.compile(
    "the|and|you|your|it|that|this|what|how|much|with|not|but|can|are|have|hello|hey|yes|yeah|yep|yup|nah"
    "|nope|thanks|thx|ty|pls|plz|please|sure|good|fine|bye|idk|dunno|gonna|wanna|gotta|kinda|lemme|gimme"
    "|ur|im|dont|cant|maybe|later|nvm|btw|tbh|brb|omg|sup|wassup|dude|cheers|i|think|know"
)


def language_code(declared: str) -> str:
    """Normalise a tag, locale or name. An unlisted code is kept; anything else unknown is "und"."""
    first, *rest = re.findall(r"[^\s_.,;()-]+", declared.casefold()) or [UNDETERMINED]
    # "Brazilian Portuguese" names its language last. Short later parts are regions, as in "gsw-FR".
    for word in (first, *(word for word in rest if len(word) > 3)):
        if code := _codes_by_spelling().get(word):
            return code
    return first if re.fullmatch("[a-z]{2,3}", first) else UNDETERMINED


def language_name(code: str) -> str:
    """The English name, fit to follow "in" in a prompt or message. An unlisted code stands for itself."""
    code = language_code(code)
    if code not in _CODES:
        return "the conversation's language" if code == UNDETERMINED else code
    return _english_name(code)


def _english_name(code: str) -> str:
    return _NAMES.get(code) or langcodes.get(code, normalize=False).display_name()


@cache
def _codes_by_spelling() -> dict[str, str]:
    codes: dict[str, str] = {}
    for code in _CODES:
        language = langcodes.get(code, normalize=False)
        spellings = [code, language.to_alpha3(), language.to_alpha3("B"), _english_name(code)]
        spellings += _ALIASES.get(code, "").split() + ([language.autonym()] if code in _SELF_NAMED else [])
        codes |= {spelling.casefold(): code for spelling in spellings}
    return codes


def detect_language(text: str) -> str:
    """Return the ISO 639-1 code of the text's main language, or "und" if there is too little to tell."""
    prose = _NOT_PROSE.sub(" ", unicodedata.normalize("NFKC", text[:_CHARACTERS_READ]).lower())
    prose = _STRETCHED_LETTER.sub(r"\1", prose)
    words = LETTERS.findall(prose)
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
    identifier.set_languages([code for code in identifier.labels if code in _CODES])
    return identifier
