"""The town at a position, from GeoNames (geonames.org, CC BY 4.0). Nothing is asked online."""

import math
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np

from cbir.metadata.facts import Facts

TOWNS_FILE = Path(__file__).with_name("data") / "towns.npz"  # made by tools/make_towns.py
STEPS_PER_DEGREE = 1000  # positions are stored to about 100 m

_KM_PER_DEGREE = 111.2
_NEAR_KM = 25  # further from any town than this, only the region is named
_FAR_KM = 150  # and further than this, nothing is: the photo was taken at sea or in the air
# GeoNames lists a city's quarters as towns too. A city is taken to fill a disc at this density,
# and to own what lies in it.
_PEOPLE_PER_KM2 = 5000


class _Towns(NamedTuple):
    """Columns with a row for each town, from south to north."""

    latitudes: np.ndarray
    longitudes: np.ndarray
    populations: np.ndarray
    areas: np.ndarray  # a row of `area_names`
    names: bytes  # UTF-8, each after a line break
    name_starts: np.ndarray
    area_names: list[str]  # region, country and time zone, with tabs between them


class _Town(NamedTuple):
    name: str  # empty if it is too far away to name a photo's place
    region: str
    country: str
    time_zone: str


def place_of(facts: Facts) -> str | None:
    """Such as "Lagos, Faro, Portugal": by the position, or else as someone wrote it down."""
    town = _town_at(facts.latitude, facts.longitude)
    parts = (town.name, town.region, town.country) if town else facts.location
    return ", ".join(dict.fromkeys(filter(None, parts))) or None


def local_time(moment: datetime, latitude: float | None, longitude: float | None) -> datetime:
    """What clocks showed at that moment: at the position, or else where this computer is."""
    town = _town_at(latitude, longitude)
    with suppress(ZoneInfoNotFoundError, OSError):  # Windows has no local time before 1970
        moment = moment.astimezone(ZoneInfo(town.time_zone) if town else None)
    return moment.replace(tzinfo=None)


def _town_at(latitude: float | None, longitude: float | None) -> _Town | None:
    if latitude is None or longitude is None:
        return None
    for reach in (_NEAR_KM, _FAR_KM):
        rows, distances = _towns_within(reach, latitude, longitude)
        if len(rows):
            break
    else:
        return None
    towns = _towns()
    row = rows[distances.argmin()]
    radii = np.sqrt(towns.populations[rows] / (math.pi * _PEOPLE_PER_KM2))
    around = rows[(distances <= radii) & (towns.areas[rows] == towns.areas[row])]
    if len(around):
        row = around[towns.populations[around].argmax()]
    name = towns.names[towns.name_starts[row] + 1 : towns.name_starts[row + 1]].decode()
    return _Town(name if reach == _NEAR_KM else "", *towns.area_names[towns.areas[row]].split("\t"))


def _towns_within(km: float, latitude: float, longitude: float) -> tuple[np.ndarray, np.ndarray]:
    """Their rows and distances. Over so short a way the Earth is as good as flat."""
    towns = _towns()
    band = latitude + np.array([-km, km], np.float32) / _KM_PER_DEGREE
    first, last = towns.latitudes.searchsorted(band)
    north = towns.latitudes[first:last] - latitude
    east = np.abs(towns.longitudes[first:last] - longitude)
    east = np.minimum(east, 360 - east) * math.cos(math.radians(latitude))
    distances = np.hypot(north, east) * _KM_PER_DEGREE
    near = np.flatnonzero(distances <= km)
    return first + near, distances[near]


@cache
def _towns() -> _Towns:
    with np.load(TOWNS_FILE) as file:
        names = file["names"]
        return _Towns(
            latitudes=(file["latitude_steps"].cumsum() / STEPS_PER_DEGREE).astype(np.float32),
            longitudes=(file["longitudes"] / STEPS_PER_DEGREE).astype(np.float32),
            populations=file["populations"],
            areas=file["areas"],
            names=names.tobytes(),
            name_starts=np.flatnonzero(names == ord("\n")),
            area_names=file["area_names"].tobytes().decode().split("\n"),
        )
