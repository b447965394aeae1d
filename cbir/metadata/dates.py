"""Dates as cameras and programs spell them, and the choice among a photo's several dates."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple, get_args

from cbir import periods
from cbir.records import DatePrecision, DateSource

_YEARS_AHEAD = 1  # a clock may be fast, but a photo from further on has a wrong date
# What a clock that was never set gives on Unix and on old Macs, and what many Androids always give.
_UNSET = {datetime(1970, 1, 1), datetime(1904, 1, 1), datetime(2002, 12, 8, 12)}
_ORDER = get_args(DateSource)

# EXIF's "2019:03:05 10:11:12" with blanks for what is unknown, ISO 8601, and IPTC's "20190305".
_DATE = re.compile(
    r"(\d{4})(?:[-:/.]?(\d\d?)(?:[-:/.]?(\d\d?)"
    r"(?:[ T]+(\d\d?)[:.]?(\d\d)(?:[:.]?(\d\d))?)?)?)?(?!\d)",
    re.ASCII,
)


class Date(NamedTuple):
    time: datetime  # local time; of a partial date, its first moment
    precision: DatePrecision
    source: DateSource


def parse(text: str, source: DateSource) -> Date | None:
    """The date that a text begins with. Its time zone is dropped: we want the time on the spot."""
    match = _DATE.match(text.strip())
    return from_numbers(source, *(int(part) for part in match.groups() if part)) if match else None


def from_numbers(
    source: DateSource, year: int, month: int = 0, day: int = 0, *clock: int
) -> Date | None:
    """A date that is as precise as its numbers. A month or day of 0 is unknown."""
    try:
        start = datetime(year, month or 1, (month and day) or 1)
    except ValueError:
        return None
    if not (month and day):
        return Date(start, "month" if month else "year", source)
    if clock:
        hour, minute, second = (*clock, 0)[:3]
        with suppress(ValueError):  # a broken time costs only itself
            # Some phones count a day's hours 24, 1, 2 and so on.
            time = start.replace(hour=0 if hour == 24 else hour, minute=minute, second=second)
            return Date(time, "second", source)
    return Date(start, "day", source)


def ranked(*candidates: Date | None) -> tuple[Date, ...]:
    """The plausible ones among these dates, from the most trusted source down."""
    plausible = dict.fromkeys(date for date in candidates if date and _is_plausible(date))
    return tuple(sorted(plausible, key=lambda date: _ORDER.index(date.source)))


def best(dates: Sequence[Date]) -> Date | None:
    """The first of ranked dates or, if that lacks a time, a later one's time on the same day."""
    if dates and dates[0].precision == "day":
        for date in dates:
            same_day = date.time.date() == dates[0].time.date()
            if same_day and date.precision == "second" and date.source != "saved":
                return date
    return dates[0] if dates else None


def _is_plausible(date: Date) -> bool:
    unset = date.precision == "second" and date.time.replace(tzinfo=None) in _UNSET
    return periods.YEARS[0] <= date.time.year <= datetime.now().year + _YEARS_AHEAD and not unset
