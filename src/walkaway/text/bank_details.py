"""Find bank accounts and cards' security codes. Except for an IBAN, only the words near a number tell them."""

import re
from collections.abc import Iterator

_IBAN = re.compile(
    r"(?<![A-Za-z\d])[A-Za-z]{2}\d\d(?:[ -]?[A-Za-z\d]{4}){2,7}(?:[ -]?[A-Za-z\d]{1,3})?(?![A-Za-z\d])",
    re.ASCII,
)
_SHORTEST_IBAN = 15
ASKS_ACCOUNT = (
    r"(?<!\[)\b(?:account|acct?|a/c|routing|aba|sort[ -]?code|bsb|transit"
    r"|checking|savings|bank|iban|kontonummer|konto|blz"
    r"|cuenta|clabe|compte|conta)\b|口座|普通|当座|記号|账号|帳號|账户"
)
ASKS_CODE = (
    r"\b(?:cv[vcn]2?|csc|ccv|(?:security|verification|card) (?:code|number on the back)"
    r"|(?:code|digits|numbers?) on the back)(?![a-z])|セキュリティー?コード|安全码"
)
# What may stand between the word and its number. "On my account for 150000" has a price.
_BETWEEN = (
    r"(?:[ .,:#=()-]|'s|\b(?:is|it|its|are|number|num|no|nr|code|details|info|the|my|of|on|card|back|would|be"
    r"|at|with|bank|here|ist|es|lautet)\b|(?-i:[A-Z][a-z]+\b)|番号|預金|[はがで、是]){0,16}+"
)
_NO_AMOUNT = r"(?![\d%円元]|[.,]\d| ?(?:dollars|bucks|usd|eur|yen)\b)"
ACCOUNT = rf"(?!\d\d000\b|(?:(?:19|20)\d\d-\d\d-\d\d|\d\d-\d\d-20\d\d)\b)\d(?:[ -]?\d){{4,19}}{_NO_AMOUNT}"
CODE = rf"\d{{3,4}}{_NO_AMOUNT}"
_NUMBER = re.compile(rf"(?<![A-Za-z\d$€£¥])(?<!\d[.-])(?<![A-Z]{{3}}-)(?<![$€£¥] ){ACCOUNT}")
_LABEL = re.compile(
    rf"(?:(?P<bank>{ASKS_ACCOUNT})|\b(?:order|invoice|tracking|ticket|serial|model|item|ref(?:erence)?|booking"
    rf"|confirmation|case|sku|balance|price|total)\b|注文|伝票|型番){_BETWEEN}(?:\[\w+[ \d]*\](?: and |[ ,/]+))?$",
    re.IGNORECASE,
)
_LABEL_AFTER = re.compile(
    rf"(?:(?<=\d\d-\d\d-\d\d),? (?:and )?| (?:is|for) (?:my|the) )(?:{ASKS_ACCOUNT})", re.IGNORECASE
)
_BANKING = re.compile(
    rf"{ASKS_ACCOUNT}|\b(?:transfer|wire|deposit|ach|debit|credit union)|振り?込|銀行|信金|支店",
    re.IGNORECASE,
)
_LONG = re.compile(r"(?!20[0-3]\d[01]\d[0-3]\d$)(?:\d{7,8}|(?:\d[ -]?){9,})(?<!000)")  # no date or round sum
_REACH = 70
_CODE = re.compile(
    rf"(?:{ASKS_CODE}){_BETWEEN}({CODE})|(?<![\d$.,/-])({CODE}) (?:on the back|(?:is|for) (?:my|the) (?:{ASKS_CODE}))"
    rf"|\[card[ \d]*\][ ,]*(?:(?:exp\w*[ .:]*)?\d\d?/\d{{2,4}}[ ,]+"
    rf"(?:and )?(?:code:? )?|code:? |(?=\d{{3}}\b))({CODE})",
    re.IGNORECASE,
)


def find_ibans(text: str) -> Iterator[tuple[int, int]]:
    """Known by its check digits or, if mistyped, by its capitals and many digits."""
    for match in _IBAN.finditer(text):
        # The pattern may have taken a short word after it too.
        ends = [group.end() for group in re.finditer(r"\w+", match[0])]
        checked = next((end for end in reversed(ends) if _has_iban_check(match[0][:end])), None)
        if checked:
            yield match.start(), match.start() + checked
        elif shaped := re.match(r"[A-Z]{2}\d\d(?: ?[A-Z]{4})?(?: ?\d){10,26}(?!\w)", match[0]):
            yield match.start(), match.start() + shaped.end()


def find_accounts(line: str) -> Iterator[tuple[int, int]]:
    """A short number needs its label. One too long for a price needs only talk of banking near it."""
    for number in _NUMBER.finditer(line):
        before, end = max(0, number.start() - _REACH), number.end()
        label = _LABEL.search(line, before, number.start())
        is_near = _LONG.fullmatch(number[0]) and _BANKING.search(line, before, end + _REACH)
        if label["bank"] if label else is_near or _LABEL_AFTER.match(line, end):
            yield number.span()


def find_security_codes(line: str) -> Iterator[tuple[int, int]]:
    return (match.span(match.lastindex or 0) for match in _CODE.finditer(line))


def _has_iban_check(written: str) -> bool:
    iban = re.sub("[ -]", "", written)
    number = "".join(str(int(character, 36)) for character in iban[4:] + iban[:4])
    return len(iban) >= _SHORTEST_IBAN and sum(map(str.isdigit, iban)) >= 10 and int(number) % 97 == 1
