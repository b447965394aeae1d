"""Years and months, written "2019" and "2019-03", and selections of them: "2015,2019..2021"."""

import re
from calendar import monthrange
from datetime import datetime

# Not the system's names, which follow its language while the pages do not.
MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
YEARS = range(1826, 2100)  # from that of the oldest photograph

_PERIOD = "[12][0-9]{3}(?:-(?:0[1-9]|1[0-2]))?"
_PART = rf"(?:{_PERIOD}(?:\.\.(?:{_PERIOD})?)?|\.\.{_PERIOD})"
_MOST_PARTS = 60  # as many years as fit the search box


def is_period(text: str) -> bool:
    return re.fullmatch(_PERIOD, text) is not None


def is_selection(text: str) -> bool:
    """Whether it is periods and ranges with commas between them. A range may lack one end."""
    return re.fullmatch(rf"{_PART}(?:,{_PART}){{,{_MOST_PARTS - 1}}}", text) is not None


def span(period: str) -> tuple[datetime, datetime]:
    """Its first and last second."""
    year, month = int(period[:4]), int(period[5:] or 0)
    _, days = monthrange(year, month or 12)
    return datetime(year, month or 1, 1), datetime(year, month or 12, days, 23, 59, 59)


def shifted(period: str, steps: int) -> str:
    """A later or earlier year, or month."""
    if not period[5:]:
        return str(int(period) + steps)
    year, month = divmod(12 * int(period[:4]) + int(period[5:]) - 1 + steps, 12)
    return f"{year}-{month + 1:02}"


def in_range(text: str) -> list[str]:
    """The whole years, and the other months, of a range such as "2019-11..2021"."""
    first, last = text.split("..")
    start, end = span(first or str(YEARS[0]))[0], span(last or str(YEARS[-1]))[1]
    found = []
    for year in range(max(start.year, YEARS[0]), min(end.year, YEARS[-1]) + 1):
        months = [month for month in range(1, 13) if start <= datetime(year, month, 1) <= end]
        found += [str(year)] if len(months) == 12 else [f"{year}-{month:02}" for month in months]
    return found


def label(selection: str) -> str:
    """Such as "March 2019" or "2015, 2019 to 2021", which the search box understands too."""
    if not is_selection(selection):
        return selection
    return ", ".join(map(_label, selection.split(",")))


def _label(part: str) -> str:
    ends = part.split("..")
    match [f"{MONTHS[int(end[5:]) - 1]} {end[:4]}" if end[5:] else end for end in ends]:
        case ["", last]:
            return f"until {last}"
        case [first, ""]:
            return f"since {first}"
        case names:
            return " to ".join(names)
