"""A search's options, each declared once for Python, the command line and HTTP."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from numbers import Integral, Real
from typing import Annotated, Any, TypedDict, cast, get_type_hints

from cbir import methods, periods
from cbir.errors import BadOption
from cbir.paths import AnyPath
from cbir.text import quoted

DEFAULT_K = 50
LONGEST_TEXT = 300  # characters. Each word is one more search of the index.

Region = tuple[float, float, float, float]
ColorShares = str | Mapping[str, float] | Sequence[str]
Day = str | date


@dataclass(frozen=True)
class Values:
    """The values that an option takes."""

    expected: str  # completes "It must be ..."
    allows: Callable[[Any], bool]
    from_text: Callable[[str], Any] = str


@dataclass(frozen=True)
class Option:
    values: Values
    placeholder: str | None  # stands for the value in `--help`; a switch has none
    summary: str  # {methods} and {measures} are filled in from the table of methods

    @property
    def help(self) -> str:
        offered = methods.in_order()
        return self.summary.format(
            methods=", ".join(method.name for method in offered),
            measures=", ".join(name for method in offered for name in method.implied_by),
        )


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _is_short_text(value: object) -> bool:
    return isinstance(value, str) and len(value) <= LONGEST_TEXT


def _is_region(value: Any) -> bool:
    return (
        isinstance(value, Sequence)
        and len(value) == 4
        and all(map(_is_number, value))
        and 0 <= value[0] < value[2] <= 1
        and 0 <= value[1] < value[3] <= 1
    )


def _switch(text: str) -> bool | str:
    return {"true": True, "1": True, "false": False, "0": False}.get(text.lower(), text)


def day_of(day: Day) -> date:
    return day if isinstance(day, date) else date.fromisoformat(day)


TEXT = Values("text", lambda value: isinstance(value, str))
SWITCH = Values("true or false", lambda value: isinstance(value, bool), _switch)
NUMBER = Values("a number", _is_number, float)
BITS = Values("a number of bits, 0 or more", lambda bits: _is_number(bits) and bits >= 0, float)
COUNT = Values("a whole number, 1 or more", lambda k: isinstance(k, Integral) and int(k) >= 1, int)
JOINT = Values("cooccurrence or parzen", lambda joint: joint in ("cooccurrence", "parzen"))
DAY = Values("a date like 2020-05-31", lambda day: bool(day_of(day)))
PERIOD = Values(
    "years or months, like 2019, 2019-03, 2015,2019 or 2015..2019", periods.is_selection
)
SHORT_TEXT = Values(f"text of at most {LONGEST_TEXT} characters", _is_short_text)
FOLDER = Values("a folder's path", lambda path: isinstance(path, str | os.PathLike))
COLORS = Values("a list of colors", lambda colors: isinstance(colors, Mapping | Sequence))
REGION = Values(
    "left, top, right and bottom as fractions of the picture, such as 0.25,0.25,0.75,0.75",
    _is_region,
    lambda text: tuple(map(float, text.split(","))),
)


class Filters(TypedDict, total=False):
    """The options that browsing shares with every search."""

    text: Annotated[
        str | None,
        Option(SHORT_TEXT, "TEXT", "only photos with all these words in their names or tags"),
    ]
    place: Annotated[
        str | None, Option(SHORT_TEXT, "PLACE", "only photos taken in this town, region or country")
    ]
    when: Annotated[
        str | None,
        Option(
            PERIOD, "PERIOD", "only photos taken in, or named after, 2019, 2019-03 or 2015..2019"
        ),
    ]
    album: Annotated[str | None, Option(TEXT, "NAME", "only photos in this album")]
    after: Annotated[
        Day | None, Option(DAY, "DAY", "only photos taken on or after this day, such as 2020-05-31")
    ]
    before: Annotated[Day | None, Option(DAY, "DAY", "only photos taken on or before this day")]


class Options(Filters, total=False):
    """None, like empty text in a command or a request, means that an option is not given."""

    words: Annotated[
        str | None, Option(TEXT, "TEXT", "search by what photos show, such as 'a dog on a beach'")
    ]
    by: Annotated[str | None, Option(TEXT, "B", "one of {methods}; a search defaults to the first")]
    measure: Annotated[str | None, Option(TEXT, "M", "one of {measures}")]
    epsilon: Annotated[
        float | None,
        Option(BITS, "E", "compare only photos whose entropy is within E bits of the query's"),
    ]
    joint: Annotated[
        str | None, Option(JOINT, "J", "cooccurrence (the default) or parzen, for mi, nmi and mid")
    ]
    k: Annotated[
        int | None, Option(COUNT, "N", "the most matches to give (50; all with --max-distance)")
    ]
    max_distance: Annotated[
        float | None, Option(NUMBER, "D", "give only matches that are at most this far")
    ]
    copies_first: Annotated[
        bool | None, Option(SWITCH, None, "begin with the copies of the picture, at distance 0")
    ]
    region: Annotated[
        Region | None,
        Option(REGION, "L,T,R,B", "search by this part of the picture, in fractions from 0 to 1"),
    ]
    like_album: Annotated[
        str | None, Option(TEXT, "NAME", "find more like this album, whose own photos are left out")
    ]
    colors: Annotated[
        ColorShares | None,
        Option(COLORS, "C", "search by one to five colors, such as red:60,#2040c0:40"),
    ]
    folder: Annotated[
        AnyPath | None, Option(FOLDER, "FOLDER", "only photos in or below this folder")
    ]


OPTIONS: dict[str, Option] = {
    name: hint.__metadata__[0]
    for name, hint in get_type_hints(Options, include_extras=True).items()
}
FILTERS = list(Filters.__annotations__)


def check_options(given: Mapping[str, object]) -> Options:
    """The options that were given, once each is known to have a value that it takes."""
    for name, value in given.items():
        _read(name, value, from_text=False)
    return cast(Options, {name: value for name, value in given.items() if value is not None})


def check_filters(given: Mapping[str, object]) -> None:
    for name in given.keys() - set(FILTERS):
        raise refuse("filter", name, FILTERS)
    check_options(given)


def parse_options(texts: Mapping[str, str]) -> Options:
    """Keywords for `Library.search`, from a command line or a request."""
    read = {name: _read(name, text or None, from_text=True) for name, text in texts.items()}
    return cast(Options, {name: value for name, value in read.items() if value is not None})


def refuse(what: str, value: object, choices: Sequence[str]) -> BadOption:
    return BadOption(f"{quoted(value)} is no {what}. Choose from {', '.join(choices)}.")


def _read(name: str, given: Any, from_text: bool) -> Any:
    if name not in OPTIONS:
        raise refuse("option", name, list(OPTIONS))
    if given is None:
        return None
    values = OPTIONS[name].values
    with suppress(TypeError, ValueError, OverflowError):
        value = values.from_text(given) if from_text else given
        if values.allows(value):
            return value
    raise BadOption(f"{name} must be {values.expected}, not {quoted(given)}.")
