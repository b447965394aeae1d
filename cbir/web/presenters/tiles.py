"""Photos as the tiles of a grid."""

import math
import os
from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise

from cbir.records import Photo
from cbir.web.site import library

# Width in hundredths of the height. Pages may not carry styles, so static/css/shapes.css has a
# class for each of these; a photo between two of them loses a sliver at its edges.
SHAPES = (
    *(33, 40, 46, 51, 56, 62, 67, 71, 75, 80, 86, 93, 100),
    *(108, 116, 125, 133, 141, 150, 163, 178, 196, 217, 240, 270, 300, 350, 400),
)
_BETWEEN = [math.sqrt(narrower * wider) for narrower, wider in pairwise(SHAPES)]


@dataclass
class Tile:
    photo: Photo
    raw: Photo | None = None  # the RAW file of the same shot
    copies: list["Tile"] = field(default_factory=list)  # folded behind it

    @property
    def shape(self) -> int:
        return SHAPES[bisect(_BETWEEN, 100 * self.photo.width / self.photo.height)]


def tiles(photos: Iterable[Photo]) -> list[Tile]:
    """A tile for each photo. A RAW file and its JPEG share the place of whichever came first."""
    made: list[Tile] = []
    single: dict[tuple[str, bool], Tile] = {}
    for photo in photos:
        stem, is_raw = os.path.splitext(photo.path)[0], photo.format == "RAW"
        if partner := single.pop((stem, not is_raw), None):
            partner.photo, partner.raw = (
                (partner.photo, photo) if is_raw else (photo, partner.photo)
            )
        else:
            made.append(Tile(photo))
            single[stem, is_raw] = made[-1]
    return made


def folded(listed: Iterable[Tile]) -> list[Tile]:
    """One tile for each picture: that of its best file, with the others behind it."""
    by_id = {tile.photo.id: tile for tile in listed}
    pictures = ([by_id[photo.id] for photo in files] for files in library.fold(list(by_id)))
    return [replace(best, copies=copies) for best, *copies in pictures]
