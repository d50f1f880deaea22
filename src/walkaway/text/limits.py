"""The most that a customer's goal lets them pay. A cue counts only as whole words, and only for the sum beside it."""

import re
from collections.abc import Iterator

from walkaway.text.amounts import find_amounts, in_digits
from walkaway.text.words import normalised

_REACH = 120  # characters on either side of a sum
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|[\n。]")
# Not \b, which finds no edge between a Latin word and a Japanese or Chinese one.
_START, _END = "(?<![a-z])", "(?![a-z])"
_LOW_END = r"(?:between \S*\d\S* and |(?:from )?\S*\d\S*? ?(?:to|[-–~〜到至]|から) ?)?"
_FILLER = (
    rf"(?:[\s:=~(*\"'-]|(?:is|of|at|to|be|set|about|around|roughly|just|only|strictly|exactly|pay|spend|us){_END}"
    rf"|[はが约約是为在有就只能出付花给]|大概|大约|最大|金額|金额|価格|价格|でも)*{_LOW_END}$"
)
_NOUN = "budget|limit|ceiling|(?<!pro )max|maximum|highest|the most"
_CUE_BEFORE = re.compile(
    rf"(?:{_START}(?:at most|up to|under|below|within|less than|(?:limited|capped) (?:to|at)|only (?:have|pay|spend)"
    rf"|(?<!not )(?<!n't )afford|(?:{_NOUN})(?: (?:price|amount|offer|bid))?"
    rf"(?: (?:for|on|that|you|i|we){_END}(?:(?! and | but )[a-z' -])*? is)?){_END}"
    rf"|予算|上限|预算|預算|最多|最高){_FILLER}"
)
# These name a limit only where more is turned down: "over $50" may as well earn free shipping.
_MORE_BEFORE = re.compile(
    rf"(?:{_START}(?:(?:more|higher) than|over|above|beyond|exceed(?:s|ing)?){_END}|超过|高于){_FILLER}"
)
_REFUSAL = re.compile(
    rf"n't{_END}|{_START}(?:no|not|cannot|dont|cant|wont|never|nothing|without|unless|unwilling|avoid|refuses?|rejects?"
    rf"|declines?|walks?|leaves?|too){_END}|[不别勿]|放弃|拒绝"
)
_CUE_AFTER = re.compile(
    rf",? ?\(?(?:(?:is (?:your|my|our|the) (?:[a-z]+ )?)?(?:budget|limit|ceiling|max|maximum){_END}"
    rf"(?! (?!(?:and|but|so|for|on|to|in|with|if){_END})[a-z])"
    rf"|(?:at (?:the )?most|or (?:less|under|below)|tops|is the (?:most|highest)){_END}"
    r"|以内|以下|まで|[がはのを]?(?:上限|予算)|的?预算)"
)
_LEAST_BEFORE = re.compile(rf"{_START}(?:no|not|nothing) (?:less than|under|below){_FILLER}")
_SAVING_AFTER = re.compile(
    rf" ?(?:(?:off|discount|voucher|coupon|cashback){_END}|(?:まで)?の?(?:割引|値引|クーポン))"
)


def limit_in(goal: str | None) -> float | None:
    sentences = _SENTENCE_END.split(normalised(goal or ""))
    return max((limit for sentence in sentences for limit in _limits(in_digits(sentence))), default=None)


def _limits(sentence: str) -> Iterator[float]:
    for amount, (start, end) in find_amounts(sentence):
        before, after = sentence[max(0, start - _REACH) : start], sentence[end : end + _REACH]
        is_more_refused = _MORE_BEFORE.search(before) and _REFUSAL.search(f"{before} {after}")
        is_cued = is_more_refused or _CUE_BEFORE.search(before) or _CUE_AFTER.match(after)
        if is_cued and not (_LEAST_BEFORE.search(before) or _SAVING_AFTER.match(after)):
            yield amount
