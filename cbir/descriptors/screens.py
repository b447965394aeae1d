"""Finding the photos that a screenshot shows, by the plain grounds around them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image

from cbir.descriptors.base import WorkingImage
from cbir.descriptors.planes import Box, area, bands, runs, tiled
from cbir.measures.base import Array

SCREEN_SIDE = 640  # the longer side at which even a desktop's chat shows a photo well enough
_CELLS = 112  # along it; a cell of text has some ground in it, and a cell of a photo has none
_FEWEST_PIXELS = 3  # a side of a cell
_SAMPLES = 48, 112  # across and down; one row of a gradient must be too little for a ground
_LEAST_GROUND = 0.01  # of the screen for one color: a bubble or a bar, but not a band of sky
_LEAST_PAINTED = 0.12  # of the screen for all plain colors; dense text leaves little more
_MUCH_PAINTED = 0.2  # for a picture to be surely a screenshot; the bar of a caption is less
_SPREAD = 2  # levels by which JPEG makes a ground vary, or a gradient does within a cell
_NEARLY_EMPTY = 0.2  # of the fullest line; icons and headings fill less than a photo does
_SMALLEST_AREA = 0.012  # of the screen; avatars and icons are smaller
_LARGEST_AREA = 0.8  # a larger part is found without being cut out
_LONGEST_SHAPE = 3.5  # times as long as wide; a bar or a bubble of text is longer
_LEAST_FILLED = 0.6  # of its box; a white sky on a white page takes the rest
_SOLID = 0.8  # an object on a plain backdrop fills less of its box
SHOWN_AREA = 0.5  # of the screen; a photo that fills more only has a frame


class _Block(NamedTuple):
    left: int
    top: int
    filled: Array  # for each cell, whether it may belong to a photo


def has_grounds(picture: Image.Image, least: float = _LEAST_PAINTED) -> bool:
    """Whether enough of it is painted in plain colors for it to be a screenshot."""
    return len(_painted(picture)) >= least * math.prod(_SAMPLES)


def photos_within(screen: Image.Image, least_filled: float = _LEAST_FILLED) -> list[Box]:
    """Their left, top, right and bottom as fractions of the screen, the largest first."""
    cell = max(max(screen.size) // _CELLS, _FEWEST_PIXELS)
    if min(screen.size) < cell:
        return []
    size = cell / screen.width, cell / screen.height
    off_ground = ~tiled(np.logical_or, _on_ground(screen), cell)
    if boxes := _boxes(off_ground, size, least_filled):
        return boxes
    # A wallpaper may be a gradient. Leaving out all that is smooth costs a photo its sky.
    planes = bands(screen)
    contrasts = (tiled(np.maximum, planes, cell) - tiled(np.minimum, planes, cell)).max(axis=0)
    return _boxes(off_ground & (contrasts > _SPREAD), size, least_filled)


def shown_photo(working: WorkingImage) -> Box | None:
    """The box of its largest photo, if it is surely a screenshot."""
    image = working.image
    boxes = photos_within(image, _SOLID) if has_grounds(image, _MUCH_PAINTED) else []
    return boxes[0] if boxes and area(boxes[0]) < SHOWN_AREA else None


def _painted(picture: Image.Image) -> Array:
    """The colors, as 32 bits each, of the samples that are exactly like those to either side."""
    samples = picture.resize(_SAMPLES, Image.Resampling.NEAREST).convert("RGBX")
    colors = np.asarray(samples).view(np.uint32)[..., 0]
    middle = colors[:, 1:-1]
    return np.asarray(middle[(middle == colors[:, 2:]) & (middle == colors[:, :-2])])


def _on_ground(screen: Image.Image) -> Array:
    """Whether each pixel has nearly the color of a ground."""
    colors, counts = np.unique(_painted(screen), return_counts=True)
    common = np.count_nonzero(counts >= _LEAST_GROUND * math.prod(_SAMPLES))
    # Each ground is one bit in a table of bytes for each band, so there can be eight.
    grounds = colors[np.argsort(-counts)[: min(common, 8)], None].view(np.uint8)[:, :3]
    near = np.abs(grounds[..., None] - np.arange(256)) <= _SPREAD
    table = np.tensordot(1 << np.arange(len(grounds)), near, axes=1)
    red, green, blue = bands(screen.point(table.ravel().tolist()))
    return np.asarray((red & green & blue) > 0)


def _boxes(filled: Array, cell: tuple[float, float], least_filled: float) -> list[Box]:
    """Of the blocks that are as large and as solid as a photo, the largest first."""
    across, down = cell
    blocks = _cut(_Block(0, 0, filled), _SMALLEST_AREA * filled.size)
    return [
        (left * across, top * down, (left + cells.shape[1]) * across, (top + len(cells)) * down)
        for left, top, cells in sorted(blocks, key=lambda block: -block.filled.size)
        if cells.size <= _LARGEST_AREA * filled.size
        and cells.mean() >= least_filled
        and max(cells.shape) <= _LONGEST_SHAPE * min(cells.shape)
        # With no ground on two opposite sides, it is only the land below a blank sky.
        and (0 < left < filled.shape[1] - cells.shape[1] or 0 < top < len(filled) - len(cells))
    ]


def _cut(block: _Block, fewest_cells: float) -> Iterator[_Block]:
    """Cut at nearly empty rows and columns until none is left: a recursive XY cut."""
    left, top, filled = block
    if filled.size < fewest_cells:
        return
    rows, columns = _in_use(filled.sum(axis=1)), _in_use(filled.sum(axis=0))
    if not rows.all():
        for run in runs(rows):
            yield from _cut(_Block(left, top + run.start, filled[run]), fewest_cells)
    elif not columns.all():
        for run in runs(columns):
            yield from _cut(_Block(left + run.start, top, filled[:, run]), fewest_cells)
    else:
        yield block


def _in_use(counts: Array) -> Array:
    """Which lines are not nearly empty. A thin rule across the screen is no measure of that."""
    fullest = np.minimum(counts[2:], counts[:-2]).max(initial=0)
    return np.asarray(counts > _NEARLY_EMPTY * fullest)
