"""Find bank accounts and cards' security codes. Except for an IBAN, only the words before a number tell them."""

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
    r"(?:[ .,:：#=()（）-]|['’]s|\b(?:is|it|its|are|number|num|no|nr|code|details|info|the|my|of|on|card|back|would|be"
    r"|at|with|bank|here|ist|es|lautet)\b|(?-i:[A-Z][a-z]+\b)|番号|預金|[はが、是]){0,16}+"
)
_NO_AMOUNT = r"(?![\d%円元]|[.,]\d| ?(?:dollars|bucks|usd|eur|yen)\b)"
ACCOUNT = rf"(?!\d\d000\b|(?:19|20)\d\d-\d\d-\d\d\b)\d(?:[ -]?\d){{4,19}}{_NO_AMOUNT}"
CODE = rf"\d{{3,4}}{_NO_AMOUNT}"
_ACCOUNT = re.compile(
    rf"(?:{ASKS_ACCOUNT}){_BETWEEN}(?:\[(?:phone|account)[ \d]*\](?: and |[ ,/]+))?({ACCOUNT})"
    rf"|(?<![\d-])(\d\d-\d\d-\d\d),? (?:and )?(?:{ASKS_ACCOUNT})|(?<=\d[ 、　])番号{_BETWEEN}({ACCOUNT})"
    rf"|(?<![\d$.,-])({ACCOUNT}) (?:is|for) (?:my|the) (?:bank )?(?:{ASKS_ACCOUNT})"
    rf"|(?:{ASKS_ACCOUNT})\b[^.!?\d$€£¥]{{1,40}}(?<![\w$€£¥#])(?!\d+000\b)(\d{{8,17}}){_NO_AMOUNT}",
    re.IGNORECASE,
)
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
    return (match.span(match.lastindex or 0) for match in _ACCOUNT.finditer(line))


def find_security_codes(line: str) -> Iterator[tuple[int, int]]:
    return (match.span(match.lastindex or 0) for match in _CODE.finditer(line))


def _has_iban_check(written: str) -> bool:
    iban = re.sub("[ -]", "", written)
    number = "".join(str(int(character, 36)) for character in iban[4:] + iban[:4])
    return len(iban) >= _SHORTEST_IBAN and sum(map(str.isdigit, iban)) >= 10 and int(number) % 97 == 1
