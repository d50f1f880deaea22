"""Times as people and spreadsheets spell them, respelled in ISO 8601. What could mean two things is not guessed."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dateutil import parser

from walkaway.ingestion.zones import ABBREVIATIONS, offset_of

BEFORE_ZONE = "\x1f"  # stands between a time and the cell that names its zone

# Words for a part of the day, each with the first of the twelve hours that it can mean.
_DAY_PARTS = {
    **dict.fromkeys(
        ("午前", "上午", "早上", "早晨", "清晨", "凌晨", "오전", "ص", "öö", "sa", "vorm.", "π.μ."), 0
    ),
    **dict.fromkeys(("午後", "下午", "傍晚", "오후", "م", "ös", "ch", "nachm.", "μ.μ."), 12),
    **{"in the morning": 0, "in the afternoon": 12, "in the evening": 12, "中午": 10},
    **dict.fromkeys(("晚上", "半夜", "at night"), 17),
}
_DAY_PART = "|".join(map(re.escape, _DAY_PARTS))
_CLOCK = (
    rf"(?P<early>{_DAY_PART}|[ap]m)? ?(?P<hour>\d{{1,2}})[:.時时](?P<minute>\d\d?)分?"
    rf"(?:[:.]?(?P<second>\d\d?)(?:[.,](?P<fraction>\d+))?秒?)? ?(?P<half>[ap]\.? ?m\.?|{_DAY_PART})? ?"
    rf"(?P<zone>{'|'.join(ABBREVIATIONS)}|(?:utc|gmt)?[+-]\d\d?(?::?\d\d)?)?(?: utc)?"
)
_WEEKDAY = r"\([^\d()]{1,9}\)"
_WORD = r"[^\W\d]{1,10}?\.?,?(?= )"
# Any other word before the hour could mean "afternoon", unless the file shows a clock of 24 hours.
_IDLE_WORD = re.compile(
    r"(at|um|om|à|às|alle|kl|klo|в|t|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?|(星期|周|週).|.曜日?|.요일)\.?,?"
)
_NUMERIC = re.compile(
    rf"(?:(?:{_WEEKDAY}|{_WORD}) ?)?(?P<a>\d{{1,4}}) ?[-/.年년] ?(?P<b>\d\d?) ?[-/.月월] ?(?P<c>\d{{1,4}})[日일.]? ?"
    rf"(?:(?:{_WEEKDAY}|(?P<word>{_WORD})) ?)??[ t,_]*(?<!\d){_CLOCK}"
)
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)[t ]?(\d\d)(\d\d)(\d\d)(z|[+-]\d{4})?")
_WORDED = re.compile(rf"(?P<date>.*[a-z]{{3}}.*?)(?:,| at)? {_CLOCK}")
_SERIAL = re.compile(r"[2-7]\d{4}[.,]\d*[1-9]\d*")
_NEEDS_ORDER = (
    'day, month and year could be read in more than one order. Set date_order = "dmy", "mdy" or "ymd" in {}.'
)
_NEEDS_ZONE = (
    "the row's time zone is unknown, or its name stands for several. Name the zone of such rows in {}, "
    'such as timezone = "America/Chicago".'
)
_EXCEL_EPOCH = datetime(1899, 12, 30)


class UnclearTime(Exception):
    """Its arguments are the time as written, and the cause and remedy, which lack only the settings' section."""


def respell(written: Iterable[str], date_order: str | None, usual_zone: str | None = None) -> dict[str, str]:
    """Give all of a file's odd times at once: one that can only be read one way settles the others."""
    texts = {text: _tidy(text.partition(BEFORE_ZONE)[0]) for text in written}
    numeric = {text: match for text, tidy in texts.items() if (match := _NUMERIC.fullmatch(tidy))}
    order = date_order or _order_of({text: match for text, match in numeric.items() if len(match["a"]) < 4})
    has_24_hours = any(int(match["hour"]) > 12 for match in numeric.values())
    respelled = {}
    for text, tidy in texts.items():
        if text in numeric and not has_24_hours and not _IDLE_WORD.fullmatch(numeric[text]["word"] or "at"):
            continue
        try:
            iso = _from_numbers(numeric[text], order) if text in numeric else _from_other(tidy)
        except (ValueError, OverflowError):
            continue
        if iso:
            respelled[text] = _in_own_zone(iso, text, usual_zone) if BEFORE_ZONE in text else iso
    return respelled


def as_seconds(written: Iterable[str], date_order: str | None) -> dict[str, float]:
    """Good for putting times in order. Those that cannot be read are left out, for staging to report."""
    seconds, odd = {}, []
    for text in written:
        try:
            seconds[text] = _seconds(text)
        except ValueError:
            odd.append(text)
    with suppress(UnclearTime, ValueError):
        seconds |= {text: _seconds(iso) for text, iso in respell(odd, date_order).items()}
    return seconds


def _seconds(text: str) -> float:
    if re.fullmatch(r"[\d.]{9,}", text):
        return float(text)
    time = datetime.fromisoformat(text)
    return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().lstrip("'").split())


def _in_own_zone(iso: str, written: str, usual_zone: str | None) -> str:
    if "T" not in iso or (time := datetime.fromisoformat(iso)).tzinfo:
        return iso
    if offset := offset_of(written.partition(BEFORE_ZONE)[2], time):
        return iso + offset
    if usual_zone is None:
        raise UnclearTime(written, _NEEDS_ZONE)
    return iso


def _order_of(dates: dict[str, re.Match[str]]) -> str:
    is_day_first = any(int(match["a"]) > 12 for match in dates.values())
    is_month_first = any(int(match["b"]) > 12 for match in dates.values())
    for text, match in dates.items():
        if len(match["c"]) < 4 and not is_month_first:
            raise UnclearTime(text, _NEEDS_ORDER)  # 26/03/01 may start with the day or the year
    if is_day_first == is_month_first:
        for text, match in sorted(dates.items()):
            if int(match["a"]) != int(match["b"]):
                raise UnclearTime(text, _NEEDS_ORDER)
    return "dmy" if is_day_first else "mdy"


def _from_numbers(match: re.Match[str], order: str) -> str:
    parts = dict(
        zip("ymd" if len(match["a"]) == 4 else order, map(int, match.group("a", "b", "c")), strict=True)
    )
    return _with_clock(datetime(parts["y"] + 2000 * (parts["y"] < 100), parts["m"], parts["d"]), match)


def _from_other(text: str) -> str | None:
    if match := _COMPACT.fullmatch(text):
        return "{}-{}-{}T{}:{}:{}{}".format(*match.groups("")).upper()
    if _SERIAL.fullmatch(text):
        return (_EXCEL_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))).isoformat()
    if re.fullmatch(r"1\d{15}|1\d{18}", text):
        return f"{text[:10]}.{text[10:16]}"
    if re.fullmatch(r"1\d{9}\.\d+", text):
        return text
    if (match := _WORDED.fullmatch(text)) and re.search(r"\d{4}|^\d\d?-[a-z]{3}-\d\d$", match["date"]):
        # dateutil fills what is missing from its default, and guesses an order. Readings that agree needed neither.
        days = {
            parser.parse(match["date"], default=datetime(year, year % 9, year % 9), dayfirst=is_day_first)
            for year in (2000, 2001)
            for is_day_first in (True, False)
        }
        return _with_clock(days.pop(), match) if len(days) == 1 else None
    return None


def _with_clock(day: datetime, match: re.Match[str]) -> str:
    hour = int(match["hour"])
    if half := match["half"] or match["early"]:
        if hour > 12:
            raise ValueError("no such hour on a twelve-hour clock")
        first = _DAY_PARTS.get(half, 12 * (half[0] == "p"))
        hour = (first + (hour - first) % 12) % 24
    time = day.replace(hour=hour, minute=int(match["minute"]))
    text = time.isoformat(timespec="minutes")
    if match["second"]:
        text += f":{int(match['second']):02}" + (f".{match['fraction']}" if match["fraction"] else "")
    if not (offset := offset_of(match["zone"] or "", time)) and match["zone"]:
        raise ValueError("no such zone")
    return text + offset
