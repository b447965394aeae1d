"""The dates in the names that phones, chat programs and screenshot tools give to files."""

import os
import re
from datetime import UTC, datetime

from cbir.metadata import dates
from cbir.metadata.dates import Date

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MONTH = r"(?P<month>0[1-9]|1[0-2])"
_DAY = r"(?P<day>0[1-9]|[12]\d|3[01])"
_LATE_DAY = r"(?P<day>1[3-9]|2\d|3[01])"
# "_101112", "-10-11-12", "101112345" with milliseconds, " at 3.04.05 PM", " um 10.11.12"
_CLOCK = (
    r"(?:[-_T]?|\s(?:\D{1,6}\s)?)(?P<hour>[01]\d|2[0-4]|\d(?=[-_.:h]))(?P<tick>[-_.:h]?)"
    r"(?P<minute>[0-5]\d)(?:(?P=tick)|m)(?P<second>[0-5]\d)(?:\d{3})?(?!\d)"
    r"(?:\s?(?P<half>[AP])\.?M\b)?"
)
_END = rf"(?:{_CLOCK}|(?!\d))"
_SPELLINGS = [
    re.compile(spelling, re.IGNORECASE)
    for spelling in (
        rf"(?<!\d){_YEAR}(?P<gap>[-_. ]?){_MONTH}(?P=gap){_DAY}{_END}",
        # Only with dots, and in Telegram's exports, is the day sure to come first.
        rf"(?<![\d.])(?P<day>0?[1-9]|[1-3]\d)\.(?P<month>0?[1-9]|1[0-2])\.{_YEAR}{_END}",
        rf"@{_DAY}-{_MONTH}-{_YEAR}{_END}",
        # With other signs, only a day above 12 shows which comes first.
        rf"(?<!\d){_LATE_DAY}(?P<gap>[-_]){_MONTH}(?P=gap){_YEAR}{_END}",
        rf"(?<!\d){_MONTH}(?P<gap>[-_.]){_LATE_DAY}(?P=gap){_YEAR}{_END}",
        rf"^{_YEAR}-{_MONTH}(?![-_.]?\d)",
    )
]
# Milliseconds since 1970, from 2011 on. After any other word, 13 digits are as likely a serial.
_TIMESTAMP = re.compile(
    r"(?:FB_IMG_|IMG_|mmexport|wx_camera_|Screenshot_|FaceApp_)?(1[3-9]\d{8})\d{3}(?!\w)"
)
# A UUID, a hash, or the numbers of a download from Facebook or Flickr have runs of digits that
# can look like anything.
_RANDOM = re.compile(
    r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=[a-f]*\d+[a-f]+\d)[\da-f]{12,}"
    r"|^\d+_[\da-f]{10,}_(?:\d+_)?[a-z]\b",
    re.IGNORECASE,
)


def dates_in(name: str) -> tuple[Date, ...]:
    stem = _RANDOM.sub("#", os.path.splitext(name)[0])
    if match := _TIMESTAMP.match(stem):
        return dates.ranked(Date(datetime.fromtimestamp(int(match[1]), UTC), "second", "name"))
    matches = (match for spelling in _SPELLINGS for match in spelling.finditer(stem))
    return dates.ranked(*map(_date, matches))


def _date(match: re.Match[str]) -> Date | None:
    parts = match.groupdict()
    numbers = [
        int(parts[part])
        for part in ("year", "month", "day", "hour", "minute", "second")
        if parts.get(part)
    ]
    if half := parts.get("half"):
        numbers[3] = numbers[3] % 12 + (12 if half in "Pp" else 0)
    return dates.from_numbers("name", *numbers)
