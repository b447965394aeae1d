"""Resizing a picture in the way in which its copy seems to have been resized."""

import numpy as np
from PIL import Image

from cbir.matching.cosines import BLOCK, coefficients, whole_blocks
from cbir.measures.base import Array

# None divides by a whole number, which pads an odd side where a filter stretches it.
Filter = Image.Resampling | None

_MOST_COLUMNS = 512  # enough to tell the busy rows from the plain ones
_TRIED_ROWS = 2 * BLOCK


def resized_like(source: Image.Image, target: Image.Image) -> Image.Image:
    return resized(source, target.size, likeliest_filter(source, target))


def resized(
    image: Image.Image, size: tuple[int, int], filter: Filter, rows: range | None = None
) -> Image.Image:
    """The picture at that size, or only these rows of it. The others then cost nothing."""
    if rows is None and image.size == size:
        return image
    rows = rows or range(size[1])
    if filter is None:
        factor = round(image.width / size[0])
        bottom = min(rows.stop * factor, image.height)
        return image.reduce(factor, (0, rows.start * factor, image.width, bottom))
    box = 0, rows.start * image.height / size[1], image.width, rows.stop * image.height / size[1]
    return image.resize((size[0], len(rows)), filter, box)


def likeliest_filter(source: Image.Image, target: Image.Image, steps: Array | int = 0) -> Filter:
    """The one that best gives the target's busiest rows.

    An error within half of the target's JPEG steps does not count, or the softest filter would win.
    """
    if source.size == target.size:
        return Image.Resampling.NEAREST
    rows = _busiest_rows(target)

    def in_rows(image: Image.Image, filter: Filter) -> Array:
        strip = resized(image, target.size, filter, rows)
        return coefficients(whole_blocks(np.asarray(strip.convert("L"))))

    wanted = in_rows(target, Image.Resampling.NEAREST)
    filters: list[Filter] = [*Image.Resampling]
    factor = round(source.width / target.width)
    if factor > 1 and tuple(-(-side // factor) for side in source.size) == target.size:
        filters.append(None)
    return min(
        filters,
        key=lambda one: np.maximum(np.abs(in_rows(source, one) - wanted) - steps / 2, 0).sum(),
    )


def _busiest_rows(image: Image.Image) -> range:
    """They begin where a row of blocks does."""
    columns = image.resize(
        (min(image.width, _MOST_COLUMNS), image.height), Image.Resampling.NEAREST
    )
    busyness = np.abs(np.diff(np.asarray(columns.convert("L"), np.int16))).sum(axis=1)
    height = min(_TRIED_ROWS, image.height)
    top = BLOCK * int(np.convolve(busyness, np.ones(height), "valid")[::BLOCK].argmax())
    return range(top, top + height)
