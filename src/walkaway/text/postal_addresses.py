"""Find postal addresses in a line of chat. A town or a street alone is nobody's address, and is left."""

import re
from collections.abc import Iterator

from walkaway.text.name_lists import NOT_IN_STREETS

_PROPER = r"[A-ZÀ-Þ][^\W\d_]{1,20}+(?:[-'][^\W\d_]{1,20}+){0,3}"
_TOWN = rf"(?:(?:St|Mt|Ft)\. )?{_PROPER}(?: {_PROPER}){{0,2}}"
_HOUSE = r"(?<![\w$€£¥.:/-])(?<!\d,)\d{1,5}(?:[A-Za-z]|[-/]\d{1,4})?"
_NO_PART = "|".join(sorted(NOT_IN_STREETS))
_PART = rf"(?=\d{{0,3}}[^\W\d])(?!(?i:{_NO_PART})\b)(?:[^\W\d_][\w'-]{{0,20}}+\.?|\d{{1,3}}(?i:st|nd|rd|th))"
_STREET = (
    "street|st|avenue|ave|av|road|rd|boulevard|blvd|ln|parkway|pkwy|highway|hwy|crescent|terrace|ct|cir|pl|dr"
)
# These are also everyday words, so they need capitals, or a word before the number that leads to a place.
_WAY = (
    "drive|lane|way|court|place|circle|close|square|trail|loop|row|walk|grove|gardens|mews|hill|park|plaza|alley|green"
    "|broadway|ridge|run|path|pike|crossing|heights|view|rise|parade|quay|cove|point|commons"
)
_LEADS = r"(?i:(?<=\bat )|(?<=\bto )|(?<=\bis )|(?<=: )|^)"
_FLAT = (
    r"(?i:(?:apt|apartment|unit|suite|ste|flat|floor|room|building"
    r"|bldg)\b\.? ?#?|#) ?(?:[A-Za-z]?\d{1,5}[A-Za-z]?|[A-Z])\b"
)
_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b|[A-Z]\d[A-Z] \d[A-Z]\d\b"
_ZIP = r"\d{5}(?:-\d{4})?\b"
_REST = (
    rf"(?: [NS][EW]\b| (?:North|South|East|West)\b)?(?:\.?,? {_FLAT})?"
    rf"(?:\.?,?(?: in)?(?: [^\W\d]{{2,20}},?){{0,4}}?(?<!\bfor)(?<!\bdo) (?:{_ZIP}|(?i:{_POSTCODE}))"
    rf"|(?:\.?,| in) (?!I'){_TOWN}(?:,? [A-Z]{{2,3}}\b(?: \d{{4}}\b)?)?)?"
)
_REST_IN_EUROPE = rf"(?:,? \d{{4,5}}(?: ?[A-Z]{{2}})? {_TOWN}|, {_TOWN})?"
_ROMANCE = (
    r"(?i:rue|avenue|boulevard|chemin|allée|impasse|calle|avenida|paseo|carrera|rua"
    r"|viale|piazza|corso)|Via|Plaza"
)
_NAMED = rf"(?:(?i:de|du|des|la|le|del|della|dei|da|das|do|dos|los|las) |[dl]'){{0,2}}{_PROPER}"
_DIGITS = r"[\d一二三四五六七八九十]{1,4}"
_PLACE = "一-龥々ヶァ-ー"
_IN_LATIN = [
    rf"(?=\d\d){_HOUSE} {_PART} (?i:lane|court|circle|grove|mews|plaza|quay|cove)\b{_REST}",
    rf"{_HOUSE} (?:{_PART} ){{0,2}}(?i:route|rte|highway|hwy|(?<=county )(?:road|rd)) \d{{1,4}}\b{_REST}",
    rf"(?:{_FLAT},? )?{_HOUSE},? (?:{_PART} ){{1,4}}(?i:{_STREET})\b(?! (?i:bike|bicycle|tires?|trip)){_REST}",
    rf"(?:{_FLAT},? )?{_HOUSE},? (?:(?=[A-Z\d]){_PART} ){{1,4}}(?=[A-Z])(?i:{_WAY})\b{_REST}",
    rf"{_LEADS}{_HOUSE} (?:{_PART} ){{1,3}}(?i:{_WAY})\b{_REST}",
    rf"(?i:(?<=address is )|(?<=address: )|(?<=live at )){_HOUSE}(?: {_PART}){{1,3}}(?<!\.){_REST}",
    rf"{_HOUSE}(?: (?=[A-Z]){_PART}){{1,4}},(?: {_FLAT},)? {_TOWN},? (?:[A-Z]{{2}} {_ZIP}|{_POSTCODE})",
    rf"(?<=\bat ){_HOUSE}(?: (?={_PART}){_PROPER}){{1,3}}(?=,| in | {_FLAT}){_REST}",
    rf"\b(?i:p\.? ?o\.? box) \d{{1,6}}{_REST}",
    rf"\b(?:{_TOWN}, [A-Z]{{2}} {_ZIP}|{_POSTCODE})",
    rf"\b(?:{_PROPER}[ -])?[^\W\d]{{0,25}}(?i:stra(?:ß|ss)e|str\.|weg|gasse|platz|allee|straat|laan|gracht|gatan) "
    rf"\d{{1,4}}[a-z]?\b{_REST_IN_EUROPE}",
    rf"{_HOUSE},? (?:{_ROMANCE})(?: {_NAMED}){{1,3}}{_REST_IN_EUROPE}",
    rf"\b(?:{_ROMANCE})(?: {_NAMED}){{1,3}},? \d{{1,4}}\b{_REST_IN_EUROPE}",
]
_IN_CJK = [
    r"〒 ?\d{3}[-ー]?\d{4}",
    rf"(?<![{_PLACE}])(?:[{_PLACE}]{{2,3}}[都道府県][ぁ-ゖ]{{0,4}})?"
    rf"[{_PLACE}]{{0,12}}(?:[市区町村郡][{_PLACE}のが]{{0,12}}? ?|(?<!\d)(?={_DIGITS}丁目))"
    rf"{_DIGITS}(?:(?:(?:丁目|番地?|条[東西南北]?|[-ー]) ?{_DIGITS}){{1,3}}(?:号|番地?|丁目)?|丁目)"
    r"(?![\d円日月年時個人分])"
    rf"(?: ?[{_PLACE}]{{2,15}} ?\d{{2,4}}(?:号室?|(?![\d円])))?",
    rf"(?<![{_PLACE}])[{_PLACE}]{{2,20}}(?:\d{{1,4}}番地|[路街道巷]\d{{1,4}}号(?!線)(?:\d{{1,4}}(?:号楼|栋|单元|室)){{0,3}})",
]
_ADDRESS = re.compile(rf"(?<![A-Za-z\d])(?=[\w#])(?:{'|'.join(_IN_LATIN)})")
_ADDRESS_IN_CJK = re.compile("|".join(_IN_CJK))
_SAID_NUMBER = re.compile(
    rf"(?:\b(?:zip|post(?:al)?) ?code|\bzip|郵便番号)(?: is|[:は])? ?(\d{{3}}-\d{{4}}|{_ZIP}|{_POSTCODE})"
    rf"|\b(?:house (?:number|no\.?)(?: is)?|on (?-i:{_TOWN}),? number) ({_HOUSE})\b",
    re.IGNORECASE,
)


def find_addresses(line: str) -> Iterator[tuple[int, int]]:
    if re.search(r"\d|丁目", line):
        yield from (address.span() for address in _ADDRESS.finditer(line))
        yield from () if line.isascii() else (address.span() for address in _ADDRESS_IN_CJK.finditer(line))
        yield from (said.span(said.lastindex or 0) for said in _SAID_NUMBER.finditer(line))
