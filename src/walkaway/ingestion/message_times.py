"""Messages that are timed by an offset or a time of day get their full time from their record's."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo

from walkaway.core.settings.sources import LogSource
from walkaway.ingestion.column_names import plain
from walkaway.ingestion.json_values import leaves, value_at
from walkaway.ingestion.times import UnclearTime, respell

_START = re.compile("start|began|begin|initiat")
_CREATION = re.compile(r"creat|(^|\.)(date|day)$")
_OFFSET = re.compile(
    r"(?!.*(duration|latency|length|end|response|process|ttf))(.*(time|start|offset|elapsed|begin).*(sec|ms|milli).*"
    r"|(sec|ms|milli).*start|(time|start)?offset|elapsed(time)?|start(time)?|begin)"
)
_CLOCK = re.compile(r"\D{0,3}\d\d?:\d\d(:\d\d(\.\d+)?)?\D{0,6}")
_LONGEST_OFFSET = 1e8  # a larger number is an epoch
_NEAR = timedelta(minutes=20)
_DAY = timedelta(days=1)


@lru_cache(1024)
def offset_key(keys: tuple[str, ...]) -> str | None:
    return next((key for key in keys if _OFFSET.fullmatch(plain(key))), None)


def is_relative(time: Any) -> bool:
    return _as_offset(time) is not None or bool(isinstance(time, str) and _CLOCK.fullmatch(time))


def starts_of(record: Mapping[str, Any], source: LogSource) -> list[Any]:
    """The record's own times, of which the likeliest to be its start comes first."""
    if source.columns.started_at:
        return [value_at(record, source.columns.started_at)]
    stated = [value_at(record, source.columns.timestamp)] if source.columns.timestamp else []
    found = sorted(leaves(record), key=lambda leaf: leaf[0].count("."))
    return stated + [
        value for name in (_START, _CREATION) for path, value in found if name.search(plain(path))
    ]


def full_times(
    times: Sequence[Any], name: str, starts: Iterable[Any], source: LogSource
) -> list[str | None] | None:
    """None unless the times, of the field with this name, are all relative and one of `starts` settles them."""
    given = [time for time in times if time is not None]
    if not given or not all(map(is_relative, given)):
        return None
    anchors = [
        (anchor, len(str(start)) > 10 or str(start).isdigit())
        for start in starts
        if (anchor := _instant(start, source))
    ]
    offsets = [offset for offset in map(_as_offset, given) if offset is not None]
    if len(offsets) == len(given):
        start, unit = next((anchor for anchor, has_clock in anchors if has_clock), None), _unit(name, offsets)
        placed = [(start + offset * unit).isoformat() for offset in offsets] if start and unit else None
    else:
        placed = _on_their_days(list(map(str, given)), anchors, source)
    if placed is None:
        return None
    remaining = iter(placed)
    return [None if time is None else next(remaining) for time in times]


def _as_offset(time: Any) -> float | None:
    is_number = re.fullmatch(r"\d{1,9}(\.\d+)?(?= ?s?$)", text := str(time).removesuffix("s").strip())
    return float(text) if is_number and float(text) < _LONGEST_OFFSET else None


def _unit(name: str, offsets: Sequence[float]) -> timedelta | None:
    if re.search("milli|ms$|^ms|msec", plain(name)):
        return timedelta(milliseconds=1)
    if "sec" in plain(name):
        return timedelta(seconds=1)
    # Turns are seconds or minutes apart, so only a step between these two sizes leaves the unit in doubt.
    steps = sorted(later - earlier for earlier, later in pairwise(sorted(offsets))) or [0]
    step = steps[len(steps) // 2]
    return timedelta(seconds=1) if step <= 300 else timedelta(milliseconds=1) if step >= 1000 else None


def _instant(time: Any, source: LogSource) -> datetime | None:
    text = str(time).strip()[:60]
    if re.fullmatch(r"\d{10}(\d{3})?(\.\d+)?", text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    with suppress(ValueError, UnclearTime):
        is_iso = re.match(r"[12]\d{3}-\d\d-\d\d([T ][\d:.]+(Z|[+-][\d:]+)?)?$", text)
        return datetime.fromisoformat(text if is_iso else respell([text], source.date_order).get(text, ""))
    return None


def _on_their_days(
    clocks: list[str], anchors: list[tuple[datetime, bool]], source: LogSource
) -> list[str] | None:
    spelled = respell([f"2000-01-01 {clock}" for clock in clocks], None)
    if len(spelled) < len(set(clocks)):
        return None
    isos = [spelled[f"2000-01-01 {clock}"] for clock in clocks]
    since_midnight: list[timedelta] = []
    for iso in isos:
        elapsed = datetime.fromisoformat(iso).replace(tzinfo=None) - datetime(2000, 1, 1)
        while since_midnight and elapsed < since_midnight[-1] - _DAY / 2:
            elapsed += _DAY
        if since_midnight and elapsed < since_midnight[-1] - _NEAR:
            return None  # a day later, or a clock of twelve hours
        since_midnight.append(elapsed)
    zero = _midnight(since_midnight, anchors, source, has_seconds=len(isos[0]) > 16)
    if zero is None:
        return None
    return [
        (zero + elapsed).isoformat(timespec="minutes" if len(iso) == 16 else "auto")
        for elapsed, iso in zip(since_midnight, isos, strict=True)
    ]


def _midnight(
    clocks: list[timedelta], anchors: list[tuple[datetime, bool]], source: LogSource, has_seconds: bool
) -> datetime | None:
    """Times of day are in their record's zone if they start or end at its time. Otherwise they need the setting."""
    zone, nearest = source.timezone and ZoneInfo(source.timezone), None
    for anchor, _ in filter(lambda pair: pair[1], anchors):
        local = anchor.astimezone(zone) if zone and anchor.tzinfo else anchor
        for clock in (clocks[0], clocks[-1]):
            midnight = (local - clock + _DAY / 2).replace(hour=0, minute=0, second=0, microsecond=0)
            if abs(midnight + clock - local) <= _NEAR:
                return midnight
            nearest = nearest or midnight
        if has_seconds and clocks[0] < timedelta(minutes=1):
            return anchor  # the time since the start, written like a clock
    return nearest if zone and nearest else next((day for day, has_clock in anchors if not has_clock), None)
