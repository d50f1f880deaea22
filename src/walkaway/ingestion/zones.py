"""Time zones as exports name them."""

import re
from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

# CST and IST are left out, since each names several zones.
ABBREVIATIONS = {
    **dict.fromkeys(("z", "utc", "gmt", "wet"), 0),
    **{"bst": 1, "west": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3},
    **{"hkt": 8, "sgt": 8, "awst": 8, "jst": 9, "kst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13},
    **{"edt": -4, "est": -5, "cdt": -5, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8, "akdt": -8, "akst": -9},
    **{"hst": -10, "brt": -3},
}
# Square uses the names of Ruby on Rails. Most of the others there are a city of the IANA list.
_RAILS = {
    "eastern time (us & canada)": "America/New_York",
    "central time (us & canada)": "America/Chicago",
    "mountain time (us & canada)": "America/Denver",
    "pacific time (us & canada)": "America/Los_Angeles",
    "atlantic time (canada)": "America/Halifax",
    "indiana (east)": "America/Indiana/Indianapolis",
    "alaska": "America/Juneau",
    "arizona": "America/Phoenix",
    "hawaii": "Pacific/Honolulu",
    "newfoundland": "America/St_Johns",
    "saskatchewan": "America/Regina",
    "edinburgh": "Europe/London",
    "canberra": "Australia/Sydney",
    "osaka": "Asia/Tokyo",
    "sapporo": "Asia/Tokyo",
    "beijing": "Asia/Shanghai",
}
_OFFSET = re.compile(r"\(?(?:utc|gmt)? ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?\)?")


@cache
def _by_name() -> dict[str, str]:
    zones = sorted(available_timezones())
    places = [zone for zone in zones if "/" in zone and not zone.startswith("Etc/")]
    cities = {zone.rpartition("/")[2].replace("_", " ").lower(): zone for zone in places}
    return {**cities, **{zone.lower(): zone for zone in zones}, **_RAILS}


def offset_of(zone: str, time: datetime) -> str:
    """Such as +09:00, for a time that was written in that zone. Empty if the zone is unknown."""
    name = " ".join(zone.split()).lstrip("'").lower()
    if name in ABBREVIATIONS:
        return f"{ABBREVIATIONS[name]:+03}:00"
    if match := _OFFSET.fullmatch(name):
        return f"{match[1]}{int(match[2]):02}:{match[3] or '00'}"
    is_known = name and name in _by_name()
    return time.replace(tzinfo=ZoneInfo(_by_name()[name])).isoformat()[-6:] if is_known else ""
