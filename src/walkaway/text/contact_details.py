"""Find e-mail addresses, phone numbers and card numbers.

Logs do not say which country a number is from, and a mistyped number is still private, so numbers are first
known by their shape. Sales chat is full of prices and dates, so those shapes are tried first and left alone.
phonenumbers then finds the remaining numbers that have a country code. Masked text is part of cache keys, so a
new rule goes last, where it cannot change what the earlier ones mask.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from phonenumbers import PhoneNumberMatcher

EMAIL = "[email]"
PHONE = "[phone]"
CARD = "[card]"

Span = tuple[int, int, str]

# Matching runs on a folded copy. Each character folds to exactly one, so offsets hold in the original.
_FOLD_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
FOLD_WORDS = _FOLD_WIDTH | str.maketrans("\t\u00a0\u2007\u2009\u202f\u3000‐‑‒–—―−’", "      -------'")
_FOLD_DIGITS = {zero + digit: ord("0") + digit for zero in (0x660, 0x6F0, 0x966) for digit in range(10)}
_FOLD_NUMBERS = FOLD_WORDS | _FOLD_DIGITS | str.maketrans("ーｰ", "--")

# Latin, Greek and Cyrillic only: scripts written without spaces would pull their sentence into the address.
_LETTER = "A-Za-zÀ-ÖØ-öø-ɏΑ-ωЀ-ӿ"
_MAILBOX = rf"[{_LETTER}0-9._%+'-]"
_DOMAIN = rf"@(?:[{_LETTER}0-9-]++\.)+[{_LETTER}]{{2,}}"
_ADDRESS = re.compile(rf"(?<!{_MAILBOX})['.]*+(?P<address>{_MAILBOX}++{_DOMAIN})")
# A mailbox in any other script, with the vowel signs of Indic scripts and Thai. Nothing marks where it starts
# in an unspaced sentence, except that Japanese usually has hiragana before it.
_OTHER_LETTER = r"(?:[^\Wぁ-ゖ]|[\u0900-\u0eff])"
OTHER_ADDRESS = re.compile(
    rf"(?P<address>(?=[^@]){_OTHER_LETTER}{{0,32}}+(?:[.+·・-]{_OTHER_LETTER}{{1,32}}+){{0,3}}+[ぁ-ゖ]{{0,32}}+{_DOMAIN})"
)

_NUMBER_START = re.compile(r"(?<!\d)\d|\+(?=\d)|\((?=\+?\d{1,5}\))|[$€£¥￥₹₩]", re.ASCII)
_INSIDE_NUMBER = re.compile(r"(?<=\d[.-])\d", re.ASCII)
_END = r"(?!\d|[.:-]\d)"
_UNIT = r" ?(?:[%円元万원]|[$€£](?! ?\d)|(?i:kr|zł|kč|usd|eur|gbp|jpy|chf|sek|yen|euros?|dollars?)(?![a-z]))"
_AMOUNT_END = re.compile(rf"[.,:]\d|{_UNIT}")
_GAP = r"(?: ?[.-] ?| {1,2})"
_AREA_GAP = r"(?: ?[./-] ?| ?\(|\)[ -]?| {1,2})"
_PHONE_CUE = re.compile(
    r"(?:\b(?:tel|(?:tele)?phone|telefone?|tel[eé]fono|téléphone|mobile|cell|fax|call|text|whatsapp)"
    r"|電話|携帯|电话|手机)(?:[ .:#は是]|me|us|at|on|is|no|number|番号|号码?){0,8}$",
    re.IGNORECASE,
)
_CUE_REACH = 32
# After a plus, these are a sum, a change in price or a coordinate, even where some country has such a number.
_FEWEST_DIGITS = 8
_SIGNED_FIGURE = re.compile(r"(?<=\d)\+|\+ |\+(?:\d+\.\d{1,6}|\d\d?\.\d{7})(?![ .-]?\d)")


def _digits(number: str) -> str:
    return re.sub(r"[^0-9]", "", number)


def _passes_luhn(match: re.Match[str]) -> bool:
    digits = [int(digit) for digit in reversed(_digits(match[0]))]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _is_not_round(match: re.Match[str]) -> bool:
    return not _digits(match[0]).endswith("00000")


def _is_not_range(match: re.Match[str]) -> bool:
    """Tell 867-5309 from 500-1000 and 999-1299: a range climbs between round figures."""
    low, high = match[0].split("-")
    return high[0] == "0" or not (low[-1] in "059" and high[-1] in "059")


def _follows_phone_cue(match: re.Match[str]) -> bool:
    return bool(_PHONE_CUE.search(match.string, max(0, match.start() - _CUE_REACH), match.start()))


class _Shape(NamedTuple):
    pattern: re.Pattern[str]
    placeholder: str | None
    confirm: Callable[[re.Match[str]], bool] = bool


def _harmless(pattern: str) -> _Shape:
    return _Shape(re.compile(pattern, re.ASCII), None)


def _card(pattern: str, confirm: Callable[[re.Match[str]], bool] = _passes_luhn) -> _Shape:
    return _Shape(re.compile(pattern, re.ASCII), CARD, confirm)


def _phone(pattern: str, confirm: Callable[[re.Match[str]], bool] = bool) -> _Shape:
    return _Shape(re.compile(f"(?:{pattern}){_END}(?!{_UNIT})", re.ASCII), PHONE, confirm)


# The first shape that fits wins. Every repeat is bounded, which keeps the scan linear.
_SHAPES = (
    _harmless(r"[$€£¥￥₹₩] ?(?:\d{1,3}(?:[ ,.]\d{3}){1,5}|\d{1,12})(?!\d|-\d{3}-)"),
    _harmless(rf"\d{{1,3}}(?:[ .]\d{{3}}){{1,5}}(?:[.,]\d\d)?{_UNIT}"),
    _harmless(r"(?:19|20)\d\d([./-])[01]?\d\1[0-3]?\d(?!\d)"),
    _harmless(r"[0-3]?\d([./-])[0-3]?\d\1(?:(?:19|20)\d\d(?!\d)|\d\d(?!\d|\1\d))"),
    _harmless(r"[0-2]?\d:[0-5]\d(?!\d)|[01]\d/(?:20)?\d\d(?!\d| \d\d[ .]\d\d)"),
    _harmless(rf"(?:\+?\d{{1,12}}\.|0,)\d{{1,30}}{_END}(?<!\+1\.\d{{10}})"),
    _harmless(rf"\d{{5}}-\d{{4}}{_END}"),  # ZIP+4
    _harmless(r"(?:(?:19|20)\d\d[ -]){3}(?:19|20)\d\d(?!\d)"),  # four years, in the shape of a card
    _card(rf"62\d\d(?:{_GAP}\d{{4}}){{3}}{_GAP}\d{{3}}(?!\d)"),  # UnionPay's 19 digits
    _card(rf"\d{{4}}(?:{_GAP}\d{{4}}){{3}}(?!\d)", confirm=bool),  # even when mistyped
    _card(rf"3\d{{3}}{_GAP}\d{{6}}{_GAP}\d{{4,5}}(?!\d)"),
    _card(rf"[2-6]\d{{3}}(?:{_GAP}?\d{{4}}){{2}}{_GAP}?\d{{1,4}}(?!\d)"),
    _card(r"[2-6]\d{5} ?\d{11,13}(?!\d)"),
    _card(r"[2-6]\d{15}(?=[01]\d/?\d\d(?!\d))"),  # run together with its expiry
    _phone(rf"(?:\+1{_GAP}?|1{_GAP}|1(?=\())?(?:\(\d{{3}}\)|[2-9]\d\d){_GAP}?\d{{3}}{_GAP}\d{{4}}"),
    _phone(r"\d{3}([.-])\d{3}\1\d{4}"),
    _phone(r"(?:\+?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}", _is_not_round),  # Chinese mobile
    _phone(rf"(?:\(?\+|\(?00)[1-9](?:{_AREA_GAP}?\d){{7,14}}"),  # with a country code
    _phone(r"0\d(?:[ .-]\d\d){4}|0[5789]0[ -]\d{4}[ -]\d{4}"),  # French; Japanese mobile
    _phone(rf"\(?0[1-9](?:{_AREA_GAP}?\d){{7,11}}"),  # with a trunk zero: most of Europe and Asia
    _phone(rf"\(\d{{2,4}}\){_GAP}?\d{{3,5}}{_GAP}?\d{{4}}"),
    _phone(rf"[2-9]\d\d{_GAP}\d{{7}}|[48]00-\d{{4}}-\d{{3}}|[1-9]\d[ -]9\d{{4}}-\d{{4}}"),
    _phone(r"(?<!\d )[6-9]\d\d(?:(?:[ -]\d{3}){2}(?! \d{3})|(?: \d\d){3})", _is_not_round),  # Iberian
    _phone(r"[6-9]\d{4} \d{5}(?<!000)"),  # Indian mobile
    _phone(r"[2-9]\d{9,11}|1[2-9]\d{9}|861\d{10}", _is_not_round),  # bare; Unix times do not fit
    _phone(rf"\d(?:{_GAP}?\d){{6,11}}", _follows_phone_cue),
    _phone(r"(?<![A-Za-z#]-)(?<!#)[2-9]\d\d-\d{4}", _is_not_range),  # North American, local
)


def find_emails(text: str, address: re.Pattern[str] = _ADDRESS) -> Iterator[Span]:
    if "@" in text or "＠" in text:
        for match in address.finditer(text.translate(_FOLD_WIDTH)):
            yield *match.span("address"), EMAIL


def find_numbers(text: str) -> Iterator[Span]:
    folded = text if text.isascii() and "\t" not in text else text.translate(_FOLD_NUMBERS)
    position = 0
    masked_until = -2
    while start := _NUMBER_START.search(folded, position):
        position = start.end()
        if _INSIDE_NUMBER.match(folded, start.start()) and start.start() > masked_until + 1:
            continue
        for shape in _SHAPES:
            match = shape.pattern.match(folded, start.start())
            if match and shape.confirm(match):
                position = match.end()
                if shape.placeholder:
                    masked_until = position
                    yield *match.span(), shape.placeholder
                break


def find_international_numbers(text: str) -> Iterator[Span]:
    if "+" in text or "＋" in text:
        folded = text.translate(_FOLD_NUMBERS)
        for number in PhoneNumberMatcher(folded, None, max_tries=len(text)):
            start = folded.index("+", number.start)
            is_figure = _SIGNED_FIGURE.match(folded, start) or _AMOUNT_END.match(folded, number.end)
            if not is_figure and len(_digits(number.raw_string)) >= _FEWEST_DIGITS:
                yield start, number.end, PHONE
