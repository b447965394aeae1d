"""Bytes and sidecars in; dates, place and tags out. No pixels are decoded here."""

from typing import TYPE_CHECKING

from cbir.metadata.dates import Date
from cbir.metadata.facts import Facts
from cbir.metadata.places import place_of
from cbir.metadata.sidecar_names import find_sidecars, is_sidecar_name

if TYPE_CHECKING:
    from cbir.metadata.reading import each_embedded, embedded, read
else:

    def __getattr__(name: str) -> object:
        """The parsers are slow to import, and a search needs none of them."""
        if name not in ("each_embedded", "embedded", "read"):
            raise AttributeError(name)
        from cbir.metadata import reading

        return getattr(reading, name)


__all__ = [
    "Date",
    "Facts",
    "each_embedded",
    "embedded",
    "find_sidecars",
    "is_sidecar_name",
    "place_of",
    "read",
]
