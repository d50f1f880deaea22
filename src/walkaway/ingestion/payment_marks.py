"""What a payment's other columns say of it. A row can look paid, and be a renewal, a test or money going out."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from walkaway.core.errors import InputError
from walkaway.ingestion.column_names import bare
from walkaway.ingestion.document import Document
from walkaway.ingestion.vocabulary import FALSE, TRUE

_YES, _NO = ("|".join(map(re.escape, sorted(values))) for values in (TRUE, FALSE))
_NO_GOODS = (
    "(?!.*(product|item|plan|sku|name|title|note|memo|city|country|state|address|company|coupon|code))"
)
_DIRECTION = (
    "(balance|money|cash|funds?|transaction|txn|payment|transfer)?(direction|impact|flow|debit.?credit|credit.?debit"
    "|dr.?cr|cr.?dr|in.?out|soll.?haben|收.?支|入出金)(indicator|flag|type|code|kennzeichen|区分|类型)?"
)
_KIND = (
    "(transaction|txn|billing|entry|record|order|charge|event|operation|sequence|invoice|reporting)?"
    "(type|kind|reason)|reportingcategory|operation|typ|tipo|(交易|业务|账务)类型|取引(種別|区分)"
)
# A meaning, the names of the columns that can give it, and their values. The first that fits a row stands.
_RULES = (
    ("test", "(is)?(test|sandbox)(mode|order|payment|transaction)?", _YES),
    ("test", "(is)?live(mode)?", _NO),
    ("test", ".*(mode|env|environment|gateway|domain)", "test( ?mode)?|sandbox|staging|bogus"),
    ("outgoing", _DIRECTION, "debit|dbit|dr?|s|soll|out|outbound|sent|expense"),
    ("outgoing", f"{_NO_GOODS}.*", "outgoing|money out|支出|不计收支|出金|ausgang|payout"),
    (
        "outgoing",
        _KIND,
        r".*(\b(refund(s|ed)?|payout|chargeback|dispute|reversal|withdrawal)\b|返金|退款|提现).*",
    ),
    ("outgoing", _KIND, "(.* )?(fee|adjustment|credit note|credit memo)"),
    ("outgoing", "is(refund|payout|chargeback)", _YES),
    ("unpaid", _KIND, r".*\bfailed\b.*|void|cancell?ation"),
    ("unpaid", "(is)?(void(ed)?|failed|declined)", _YES),
    ("unpaid", "(is)?success(ful)?", _NO),
    ("renewal", "(is)?(subscription)?(renewal|rebill)(order|payment)?|(is)?recurringcharge", _YES),
    ("renewal", "sequencetype|(is)?recurringtype", "recurring|subsequent"),
    (
        "renewal",
        f"{_NO_GOODS}.*|sourcename",
        "(auto(matic)? ?|subscription )?renew(al|ed)( order| payment| charge)?|rebill(ing)?|自动续费|自動更新"
        "|subscription (cycle|recurring( order)?|contract)",
    ),
    ("renewal", "description", "subscription update"),
    ("shipped", "(fulfill?ment|shipping|delivery)status", "fulfilled|shipped|delivered"),
)
# A column of these names says what a row is. Its values are asked about unless they plainly mean a purchase.
_TELLING = re.compile(f"{_KIND}|{_DIRECTION}|(is)?recurring(payment)?")
_PURCHASE = (
    r"(.* )?(pay(ment)?|paid|charge|sales?|capture|authori[sz]\w+|order|purchase|checkout|invoice|donation|new|first"
    r"|initial|create|creation|one ?(time|off)|manual|card|cash|web|online|upgrade|credit|crdt|cr?|h|haben|in|incoming"
    rf"|inbound|income|subscription)( .*)?|.*(收入|入金|支付|付款|売上|購入|決済).*|{_NO}|null|none|"
)
_RECURRING = r"\b(recurring|subscription update)\b"  # the first payment of a plan, or a later one
_MOST_VALUES = 12


class PaymentMarks:
    def __init__(
        self, header: Sequence[str], read: Collection[int], type_at: Sequence[int], asks: bool
    ) -> None:
        """`read` are the places that are mapped or filtered on, and `type_at` that of the column of types."""
        names = {place: bare(name).rstrip("?") for place, name in enumerate(header) if place not in read}
        self._telling = {
            place: header[place] for place, name in names.items() if asks and _TELLING.fullmatch(name)
        }
        names |= {place: "type" for place in type_at if not _TELLING.fullmatch(names.get(place, ""))}
        self._rules = [
            (place, meaning, f"^({values})$")
            for meaning, columns, values in _RULES
            for place, name in names.items()
            if re.fullmatch(columns, name)
        ]
        self._values: Mapping[int, set[str]] = defaultdict(set)
        self._unclear: dict[int, tuple[int, str]] = {}

    def of(self, lines: pa.Array, columns: Sequence[pa.Array]) -> pa.Array:
        places = {place for place, *_ in self._rules} | self._telling.keys()
        words = {place: _as_words(columns[place]) for place in places}
        marks = pa.nulls(len(lines), pa.string())
        for place, meaning, values in reversed(self._rules):
            marks = pc.if_else(pc.match_substring_regex(words[place], values), meaning, marks)
        for place in self._telling:
            if len(self._values[place]) <= _MOST_VALUES:
                self._values[place].update(pc.unique(columns[place]).drop_null().to_pylist())
            is_plain = pc.and_not(
                pc.match_substring_regex(words[place], f"^({_PURCHASE})$"),
                pc.match_substring_regex(words[place], _RECURRING),
            )
            if (row := pc.index(pc.or_(is_plain, marks.is_valid()), False).as_py()) >= 0:
                self._unclear.setdefault(place, (lines[row].as_py(), columns[place][row].as_py()))
        return marks

    def stop_if_unclear(self, document: Document) -> None:
        for place, (line, value) in self._unclear.items():
            if 1 < len(values := self._values[place]) <= _MOST_VALUES:
                raise InputError(
                    f"{document}, line {line}: a column tells kinds of rows apart, and this kind may be no customer's "
                    'purchase. List the kinds that are in [[payments]], as in where = { "column" = ["value"] }.',
                    f"The column {self._telling[place]!r} has {value[:60]!r} there. "
                    f"Its values are {', '.join(repr(value[:60]) for value in sorted(values))}.",
                )


def _as_words(cells: pa.Array) -> pa.Array:
    spaced = pc.replace_substring_regex(cells.fill_null(""), r"[\s_-]+", " ")
    return pc.utf8_lower(pc.utf8_trim_whitespace(spaced))
