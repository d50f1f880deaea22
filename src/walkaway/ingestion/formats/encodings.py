"""Tell a file's encoding. A guess is made only where the text that it gives is plainly right."""

import codecs
import re

_SIGNATURES = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_KANA = "[ぁ-んァ-ヶ]"
_COMMON_HANZI = "[的一是不了我你您在有这个们好吗么要可以谢买钱说想看吧呢请问多少再]"
_WESTERN = "[À-ÖØ-öø-ÿœŒ‘’“”„‚–—…•€£¥¢©®™°«»¿¡§±×·½ºª\xa0]"
# Each encoding, the characters that are usual in it, and their least share of all beyond ASCII.
_CANDIDATES = (("cp932", _KANA, 0.2), ("gb18030", _COMMON_HANZI, 0.08), ("cp1252", _WESTERN, 1.0))


def encoding_by_signature(start: bytes) -> str | None:
    for signature, encoding in _SIGNATURES:
        if start.startswith(signature):
            return encoding
    # A header or an opening brace is ASCII, which in UTF-16 puts a zero in every other byte.
    first = start[:8]
    if len(first) == 8 and not any(first[1::2]) and all(first[0::2]):
        return "utf-16-le"
    if len(first) == 8 and not any(first[0::2]) and all(first[1::2]):
        return "utf-16-be"
    return None


def guess_encoding(sample: bytes) -> str | None:
    """`sample` is not valid UTF-8."""
    as_utf8 = sample.decode("utf-8", errors="replace")
    faults = as_utf8.count("\ufffd")
    if _count_beyond_ascii(as_utf8) - faults > faults:
        return None  # UTF-8 with some damage
    for encoding, usual, least_share in _CANDIDATES:
        try:
            text = sample.decode(encoding)
        except UnicodeDecodeError:
            continue
        # Cyrillic, Greek or Korean read as Western gives long runs of accented letters.
        is_garbled = encoding == "cp1252" and re.search("[À-ÿ]{4}", text)
        if not is_garbled and len(re.findall(usual, text)) >= least_share * _count_beyond_ascii(text):
            return encoding
    return None


def _count_beyond_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", errors="ignore"))
