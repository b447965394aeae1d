"""What someone typed into the one search box, parted into a time, a place and the other words."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from cbir import periods
from cbir.metadata import vocabulary
from cbir.records import Phrase
from cbir.store.text_index import words
from cbir.text import folded

_YEAR = r"(?:18|19|20)\d\d"
_MONTH = re.compile("0?[1-9]|1[0-2]")
# Forms that are rewritten before the text is split into words.
_SHORTHANDS = {
    rf"(?<!\S)((?:{_YEAR})(?:-\d\d)?)(?:[-\u2013]|\.\.)(?={_YEAR}\b)": r"\1 to ",
    r"(?<!\S)((?:18|19|20)\d)0'?s(?!\S)": r"\g<1>0 to \g<1>9",
    rf"(?<!\S)({_YEAR})[-./](0?[1-9]|1[0-2])[-./]\d\d?(?!\S)": r"\1-\2",
    rf"(?<!\d)({_YEAR})[年년] ?(\d\d?)[月월]": r" \1-\2 ",
    rf"(?<!\d)({_YEAR})[年년]": r" \1 ",
}
# What precedes the year in "5 March 2019", "5th of March 2019", "5. März 2019" or "March 5 2019".
_NTH = r"(?:[0-2]?\d|3[01])(?:st|nd|rd|th|\.)?"
_DAY = re.compile(
    rf"(?<!\S)(?:{_NTH} +(?:of +|de +)?(?P<after>\S+)|(?P<before>\S+) +{_NTH})"
    rf"(?= +(?:de +)?{_YEAR}(?!\S))"
)
_DAY_IN_FIGURES = re.compile(rf"(?<!\S)(\d\d?)[-./](\d\d?)[-./]({_YEAR})(?!\S)")
# These sets hold English words, and then folded ones of other widely spoken languages.
_DE = {"de", "del"}
_OF = {"of", *_DE}  # between a month and its year
_TO = {"to", "until", "till", "through", "-", "\u2013", "bis", "a", "tot"}
_AND = {"and", "or", "und", "et", "y", "e"}
_PREPOSITIONS = _OF | {"in", "on", "at", "from", "near", "to", "during", "between"}
_PREPOSITIONS |= {"im", "von", "a", "en", "em", "nel", "w", "в"}
# They help to say what a photo shows, but few photos have them in their name.
_FILLERS = _PREPOSITIONS | {"the", "an", "and", "with", "my", "our", "photos", "pictures"}
# The range that each word makes of the period after it, and the step to the range's one end.
_OPEN_RANGES = {
    "since": ("{}..", 0),
    "after": ("{}..", 1),
    "until": ("..{}", 0),
    "before": ("..{}", -1),
}


class _Found(NamedTuple):
    """A period or a range, and the words that spell it."""

    when: str
    start: int
    end: int


def place_names(places: Iterable[str]) -> dict[str, str]:
    """The towns, regions and countries in these places, by their folded words."""
    return {" ".join(words(part)): part for place in places for part in place.split(", ")}


def interpret(text: str, places: dict[str, str]) -> Phrase:
    text = text.replace(",", " ")
    for shorthand, spelled_out in _SHORTHANDS.items():
        text = re.sub(shorthand, spelled_out, text)
    text = _DAY_IN_FIGURES.sub(_months_of_figures, text)
    when, rest = _take_times(_DAY.sub(_month_of_day, text).split())
    place, rest = _take_place(rest, places)
    telling = [word for word in rest if folded(word) not in _FILLERS]
    if not telling and (when or place):
        rest = []
    return Phrase(" ".join(rest), " ".join(telling or rest), when, place)


def _month_of_day(date: re.Match[str]) -> str:
    """A day stands for its month, since no photo is called "25" for being taken on the 25th."""
    month = date["before"] or date["after"]
    return month if vocabulary.month_named(month) else date[0]


def _months_of_figures(date: re.Match[str]) -> str:
    """Countries differ on whether "5/3/2019" lies in March or in May, so it stands for both."""
    *figures, year = date.groups()
    return " ".join(f"{year}-{each}" for each in figures if _MONTH.fullmatch(each)) or date[0]


def _take_times(typed: list[str]) -> tuple[str | None, list[str]]:
    """All the periods and ranges, as the filter `when` takes them."""
    parts = []
    while period := _first_period(typed):
        when, start, end = _with_range(typed, period)
        parts.append(when)
        typed = _without(typed, start, end)
    return ",".join(_joined(list(dict.fromkeys(parts)))) or None, typed


def _joined(parts: list[str]) -> list[str]:
    """Two open ranges that overlap, as in "after 2015 and before 2019", mean what they share."""
    match sorted(part.split("..") for part in parts):
        case [["", last], [first, ""]] if _in_order(first, last):
            return [f"{first}..{last}"]
    return parts


def _in_order(first: str, last: str) -> bool:
    return periods.span(first)[0] < periods.span(last)[1]


def _first_period(typed: list[str]) -> _Found | None:
    """Such as "2019", "March 2019", "marzo de 2019", "2019-03" or "3/2019"."""
    for at, word in enumerate(typed):
        parts = words(word)
        years = [part for part in parts if re.fullmatch(_YEAR, part, re.ASCII)]
        if len(years) != 1 or len(parts) > 2 or int(years[0]) not in periods.YEARS:
            continue
        parts.remove(year := years[0])
        if not parts:
            start = at - 2 if _word(typed, at - 1) in _OF else at - 1
            ends_name = start == at - 1 and _word(typed, start - 1) in _DE  # "Rio de Janeiro 2019"
            if not ends_name and (month := _month(typed, start)):
                return _Found(f"{year}-{month:02}", start, at + 1)
            return _Found(year, at, at + 1)
        month = int(parts[0]) if _MONTH.fullmatch(parts[0]) else vocabulary.month_named(parts[0])
        if month:
            return _Found(f"{year}-{month:02}", at, at + 1)
    return None


def _with_range(typed: list[str], period: _Found) -> _Found:
    """The range that a period is an end of, or else the period itself."""
    when, start, end = period
    before, after = _word(typed, start - 1), _word(typed, end)
    are_open = before in _OPEN_RANGES and after in _OPEN_RANGES  # "since 2015 until 2019"
    is_linked = (after in _TO and not are_open) or (before, after) == ("between", "and")
    if is_linked and (other := _first_period(typed[end + 1 :])) and other.start == 0:
        first, last = (when, other.when) if _in_order(when, other.when) else (other.when, when)
        return _Found(f"{first}..{last}", start, end + 1 + other.end)
    if when[5:] and before in _TO and (month := _month(typed, start - 2)):
        first = periods.shifted(when, -((int(when[5:]) - month) % 12))  # "May to July 2019"
        return _Found(f"{first}..{when}", start - 2, end)
    if before in _OPEN_RANGES:
        form, step = _OPEN_RANGES[before]
        return _Found(form.format(periods.shifted(when, step)), start - 1, end)
    return period


def _take_place(typed: list[str], places: dict[str, str]) -> tuple[str | None, list[str]]:
    """The longest name of a place, and then any others, as in "Lagos, Portugal"."""
    for length in range(vocabulary.LONGEST_PLACE, 0, -1):
        for start in range(len(typed) - length + 1):
            if place := _place_at(typed, start, start + length, places):
                others, rest = _take_place(_without(typed, start, start + length), places)
                return ", ".join(filter(None, (place, others))), rest
    return None, typed


def _place_at(typed: list[str], start: int, end: int, places: dict[str, str]) -> str | None:
    spelling = " ".join(typed[start:end])
    name = " ".join(words(spelling))
    if name not in places:
        # As it was typed, so that a folder "Lisboa" is found beside the photos taken in Lisbon.
        usual = vocabulary.usual_name(name)
        return spelling if usual and usual in places else None
    if not vocabulary.is_ordinary_word(name):
        return places[name]
    # An ordinary word needs a sign: "sunset in nice" or "sunset Nice", but not "Nice sunset".
    ends_after_in = _word(typed, start - 1) == "in" and end == len(typed)
    return places[name] if ends_after_in or (start and spelling.istitle()) else None


def _word(typed: list[str], at: int) -> str:
    return folded(typed[at]) if 0 <= at < len(typed) else ""


def _month(typed: list[str], at: int) -> int | None:
    return vocabulary.month_named(typed[at]) if at >= 0 else None


def _without(typed: list[str], start: int, end: int) -> list[str]:
    """Drop some words, with the "and in the" that led up to them."""
    for leading in ({"the"}, _PREPOSITIONS, _AND):
        if _word(typed, start - 1) in leading:
            start -= 1
    return typed[:start] + typed[end:]
