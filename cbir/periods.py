"""Years and months, written "2019" and "2019-03"."""

import re
from calendar import monthrange
from datetime import datetime

# Not the system's names, which follow its language while the pages do not.
MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
_PERIOD = re.compile("[12][0-9]{3}(-(0[1-9]|1[0-2]))?")


def is_period(text: str) -> bool:
    return _PERIOD.fullmatch(text) is not None


def span(period: str) -> tuple[datetime, datetime]:
    """Its first and last second."""
    year, month = int(period[:4]), int(period[5:] or 0)
    _, days = monthrange(year, month or 12)
    return datetime(year, month or 1, 1), datetime(year, month or 12, days, 23, 59, 59)


def month_name(period: str) -> str:
    """Empty for a year."""
    return MONTHS[int(period[5:7]) - 1] if period[5:] else ""


def label(period: str) -> str:
    """Such as "March 2019". What is no period stays as it is."""
    return f"{month_name(period)} {period[:4]}".strip() if is_period(period) else period
