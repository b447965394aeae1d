"""A search's options: read from text, checked, and completed with their defaults."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from numbers import Integral, Real
from typing import Any

import numpy as np
from PIL import ImageColor

from cbir.descriptors import DEFAULT_METHOD, METHODS
from cbir.errors import BadOption
from cbir.measures import JOINT_MEASURES
from cbir.measures.base import Array
from cbir.paths import AnyPath
from cbir.text import printable

DEFAULT_K = 50
MOST_COLORS = 5
JOINTS = ("cooccurrence", "parzen")

Region = tuple[float, float, float, float]
Colors = str | Mapping[str, float] | Sequence[str]
Day = str | date

_SECOND_PAPER = ("nc", *JOINT_MEASURES)

# How each option's text is read, and what it should have been if it cannot be.
OPTIONS: dict[str, tuple[Callable[[str], Any], str]] = {
    "by": (str, ""),
    "measure": (str, ""),
    "k": (int, "a whole number"),
    "epsilon": (float, "a number of bits"),
    "max_distance": (float, "a number"),
    "joint": (str, ""),
    "region": (lambda text: tuple(map(float, text.split(","))), "four numbers with commas between"),
    "colors": (str, ""),
    "folder": (str, ""),
    "after": (str, ""),
    "before": (str, ""),
}


def parse_options(values: Mapping[str, str]) -> dict[str, Any]:
    """Keywords for `Library.search`, from a command line or a request. Empty means not given."""
    options = {}
    for name, text in values.items():
        _choose("option", name, list(OPTIONS))
        read, expected = OPTIONS[name]
        try:
            if text:
                options[name] = read(text)
        except ValueError:
            raise BadOption(f"{name} must be {expected}, not {_quoted(text)}.") from None
    return options


@dataclass(frozen=True)
class Options:
    """As the user gave them; `Library.search` says what they mean."""

    by: str | None = None
    measure: str | None = None
    k: int | None = None
    epsilon: float | None = None
    max_distance: float | None = None
    joint: str | None = None
    region: Region | None = None
    colors: Colors | None = None
    folder: AnyPath | None = None
    after: Day | None = None
    before: Day | None = None

    def __post_init__(self) -> None:
        if self.k is not None and not (isinstance(self.k, Integral) and self.k >= 1):
            raise BadOption("k must be a whole number, 1 or more.")
        if self.epsilon is not None and not (_is_number(self.epsilon) and self.epsilon >= 0):
            raise BadOption("epsilon must be a number of bits, 0 or more.")
        if self.max_distance is not None and not _is_number(self.max_distance):
            raise BadOption("max_distance must be a number.")

    def method(self) -> tuple[str, str]:
        """The descriptor and the measure."""
        if self.colors is not None:
            if self.by not in (None, "color") or self.measure not in (None, "palette"):
                raise BadOption("A search by colors has its own measure: leave out by and measure.")
            return "color", "palette"
        by, measure = self.by, self.measure
        if by is None and measure is None:
            by = "pattern" if self.joint else DEFAULT_METHOD
        elif by is None:
            _choose("measure", measure, METHODS["color"])
            by = "pattern" if measure in _SECOND_PAPER else "color"
        _choose("method (by)", by, list(METHODS))
        measure = METHODS[by][0] if measure is None else measure
        _choose(f"measure for {by}", measure, METHODS[by])
        return by, measure

    def measure_keywords(self, measure: str) -> dict[str, bool]:
        if self.joint is not None:
            _choose("joint", self.joint, JOINTS)
        if self.joint != "parzen":
            return {}
        if measure not in JOINT_MEASURES:
            raise BadOption(f"joint goes only with the measures {', '.join(JOINT_MEASURES)}.")
        return {"parzen": True}

    def count(self, photos: int) -> int:
        """How many matches to give at most."""
        default = DEFAULT_K if self.max_distance is None else photos
        return max(min(int(self.k or default), photos), 1)

    def period(self) -> tuple[datetime | None, datetime | None]:
        """From the start of the day `after` to the end of the day `before`."""
        earliest = _moment("after", self.after, time.min)
        latest = _moment("before", self.before, time.max)
        if earliest and latest and earliest > latest:
            raise BadOption("after is later than before, which leaves no dates. Swap them.")
        return earliest, latest


def check_region(region: Region) -> None:
    if not (
        isinstance(region, Sequence)
        and len(region) == 4
        and all(map(_is_number, region))
        and 0 <= region[0] < region[2] <= 1
        and 0 <= region[1] < region[3] <= 1
    ):
        raise BadOption(
            "region must be left, top, right and bottom as fractions of the picture,"
            " such as 0.25,0.25,0.75,0.75."
        )


def read_colors(colors: Colors) -> Array:
    """A row for each color: red, green, blue, and its share."""
    if isinstance(colors, Mapping):
        colors = [f"{color}:{share}" for color, share in colors.items()]
    entries = colors.split(",") if isinstance(colors, str) else colors
    if not 1 <= len(entries) <= MOST_COLORS:
        raise BadOption(f"Give one to {MOST_COLORS} colors, such as #d02020:60,#2040c0:40.")
    rows = np.array([_color_and_share(str(entry)) for entry in entries])
    shares, unstated = rows[:, 3], np.isnan(rows[:, 3])
    if unstated.any() and not unstated.all():
        raise BadOption("Give a share for every color, or for none.")
    shares[unstated] = 1
    return rows


def _color_and_share(entry: str) -> tuple[float, ...]:
    color, _, share = (part.strip() for part in entry.partition(":"))
    try:
        rgb = ImageColor.getrgb(re.sub("^(?=[0-9a-fA-F]{6}$)", "#", color))[:3]
        amount = float(share.removesuffix("%")) if share else math.nan
        if not share or 0 < amount < 1e9:
            return *rgb, amount
    except ValueError:
        pass
    raise BadOption(f"{_quoted(entry)} is no color with a share above 0. Write it like #d02020:60.")


def _moment(name: str, day: Day | None, at: time) -> datetime | None:
    if day is None:
        return None
    try:
        return datetime.combine(day if isinstance(day, date) else date.fromisoformat(day), at)
    except (TypeError, ValueError):
        raise BadOption(f"{name} must be a date like 2020-05-31, not {_quoted(day)}.") from None


def _choose(what: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        raise BadOption(f"{_quoted(value)} is no {what}. Choose from {', '.join(choices)}.")


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _quoted(value: object) -> str:
    return f"'{printable(str(value)[:60])}'"
