"""Bytes and sidecars in; dates, place and tags out. No pixels are decoded here."""

from cbir.metadata.dates import Date
from cbir.metadata.facts import Facts
from cbir.metadata.places import is_ordinary_word, place_of
from cbir.metadata.reading import embedded, read
from cbir.metadata.sidecars import find_sidecars, is_sidecar_name

__all__ = [
    "Date",
    "Facts",
    "embedded",
    "find_sidecars",
    "is_ordinary_word",
    "is_sidecar_name",
    "place_of",
    "read",
]
