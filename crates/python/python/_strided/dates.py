"""JavaScript's dates as `datetime`, and back. `datetime` is imported at its first use."""

from __future__ import annotations

from typing import Any


def datetime_at(milliseconds: int) -> Any:
    from datetime import datetime, timedelta, timezone

    return datetime(1970, 1, 1, tzinfo=timezone.utc) + timedelta(milliseconds=milliseconds)


def milliseconds_of(date: Any) -> int | None:
    """A date alone is at midnight, and a naive time is in UTC. pandas' NaT gives None."""
    from datetime import datetime, timedelta, timezone

    if date != date:
        return None
    if not isinstance(date, datetime):
        date = datetime(date.year, date.month, date.day)
    if date.utcoffset() is None:
        date = date.replace(tzinfo=timezone.utc)
    return int((date - datetime_at(0)) // timedelta(milliseconds=1))
