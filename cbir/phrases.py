"""What someone typed into the one search box, parted into a time, a place and the other words."""

from collections.abc import Iterable

from cbir import metadata, periods
from cbir.records import Phrase
from cbir.store.text_index import words

_LONGEST_PLACE = 5  # words
_YEARS = range(1826, 2100)
_MONTHS = {
    spelling.lower(): number
    for number, name in enumerate(periods.MONTHS, 1)
    for spelling in (name, name[:3], name[:4], str(number), f"{number:02}")
}
_PREPOSITIONS = {"in", "at", "from", "near", "to", "of", "during"}
# They help to say what a photo shows, but few photos have them in their name.
_FILLERS = _PREPOSITIONS | {
    "the",
    "a",
    "an",
    "and",
    "on",
    "with",
    "my",
    "our",
    "photos",
    "pictures",
}


def place_names(places: Iterable[str]) -> dict[str, str]:
    """The towns, regions and countries in these places, by their folded words."""
    return {" ".join(words(part)): part for place in places for part in place.split(", ")}


def interpret(text: str, places: dict[str, str]) -> Phrase:
    typed = text.replace(",", " ").split()
    when, rest = _take_period(typed)
    place, rest = _take_place(rest, places)
    telling = [word for word in rest if word.lower() not in _FILLERS]
    if not telling and (when or place):
        rest = []
    return Phrase(" ".join(rest), " ".join(telling or rest), when, place)


def _take_period(typed: list[str]) -> tuple[str | None, list[str]]:
    """The first "2019", "March 2019", "2019-03" or "3/2019"."""
    for at, word in enumerate(typed):
        parts = words(word)
        years = [part for part in parts if periods.is_period(part) and int(part) in _YEARS]
        if len(years) != 1 or len(parts) > 2:
            continue
        parts.remove(year := years[0])
        start, before = at, typed[at - 1].lower().rstrip(".") if at else ""
        if not parts and before.isalpha() and before in _MONTHS:
            start, parts = at - 1, [before]
        if not parts or parts[0] in _MONTHS:
            period = f"{year}-{_MONTHS[parts[0]]:02}" if parts else year
            return period, _without(typed, start, at + 1)
    return None, typed


def _take_place(typed: list[str], places: dict[str, str]) -> tuple[str | None, list[str]]:
    """The longest name of a place, and then any others, as in "Lagos, Portugal"."""
    for length in range(_LONGEST_PLACE, 0, -1):
        for start in range(len(typed) - length + 1):
            name = " ".join(words(" ".join(typed[start : start + length])))
            if name and name in places and _is_meant_as_place(typed, start, name):
                others, rest = _take_place(_without(typed, start, start + length), places)
                return ", ".join(filter(None, (places[name], others))), rest
    return None, typed


def _is_meant_as_place(typed: list[str], at: int, name: str) -> bool:
    """An ordinary word needs a sign: "sunset in nice" or "sunset Nice", but not "Nice sunset"."""
    if not metadata.is_ordinary_word(name):
        return True
    after_in = at > 0 and typed[at - 1].lower() == "in" and at == len(typed) - 1
    return after_in or (at > 0 and typed[at].istitle())


def _without(typed: list[str], start: int, end: int) -> list[str]:
    """Drop some words, with the "in" that led up to them."""
    if start and typed[start - 1].lower() in _PREPOSITIONS:
        start -= 1
    return typed[:start] + typed[end:]
