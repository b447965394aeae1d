"""Photos under their months, and the years and places to jump to."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from cbir import periods
from cbir.records import Count, Photo
from cbir.web.presenters import wording
from cbir.web.presenters.tiles import Tile, tiles

TOWNS_SHOWN = 50  # of one country; the box finds the others


class Group(NamedTuple):
    """A year with its months, or a country with its places."""

    name: str
    photos: int | None
    parts: list[Count]


def runs(photos: Iterable[Photo], by_month: bool) -> list[tuple[str, list[Tile]]]:
    """Each heading with its tiles."""

    def heading(tile: Tile) -> str:
        return periods.label(wording.period(tile.photo)) if by_month else ""

    return [(text, list(run)) for text, run in groupby(tiles(photos), heading)]


def years(months: Iterable[Count]) -> list[Group]:
    made = []
    for year, run in groupby(months, lambda month: month.name[:4]):
        counts = list(run)
        made.append(Group(year, _total(counts), [one for one in counts[::-1] if one.name != year]))
    return made


def countries(places: Iterable[Count], chosen: str | None) -> list[Group]:
    """The largest first. Only the chosen country, or a lone one, lists its places."""
    by_country = defaultdict(list)
    for place in places:
        by_country[_country(place.name)].append(place)
    made = []
    for country, inside in by_country.items():
        is_open = len(by_country) == 1 or country == _country(chosen or "")
        towns = [place for place in inside if is_open and place.name != country]
        made.append(Group(country, _total(inside), towns[:TOWNS_SHOWN]))
    return sorted(made, key=lambda group: -(group.photos or 0))


def _country(place: str) -> str:
    return place.rpartition(", ")[2]


def _total(counts: list[Count]) -> int | None:
    return sum(count.photos or 0 for count in counts) or None
