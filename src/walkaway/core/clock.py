"""Times. Inside walkaway every time is in UTC and carries no zone."""

from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def from_epoch(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)


def parse_time(text: str) -> datetime:
    """Read an ISO 8601 date or time. One without a zone is in UTC."""
    try:
        time = datetime.fromisoformat(text.strip())
    except ValueError:
        raise ValueError(f"{text!r} is not a time; write one like 2026-03-01T09:00:00Z") from None
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time


def show_time(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"
