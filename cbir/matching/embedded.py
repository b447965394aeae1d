"""Finding the photos that a screenshot shows, by the plain grounds around them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image

from cbir.descriptors.planes import Box, runs, tiled
from cbir.measures.base import Array

SCREEN_SIDE = 640  # the longer side at which the ground still shows between lines of text
_CELL = 5  # pixels; a cell of text has some ground in it, and a cell of a photo has none
_LEAST_GROUND = 0.015  # of the screen for one color: a bubble or a bar, but not a band of sky
_LEAST_PAINTED = 0.06  # of the screen for all of them; dense text leaves little more
_SPREAD = 2  # levels by which JPEG makes a ground vary, or a gradient does within a cell
_NEARLY_EMPTY = 0.2  # of the fullest line; icons and headings fill less than a photo does
_SMALLEST_AREA = 0.025  # of the screen; avatars and icons are smaller
_LARGEST_AREA = 0.8  # a larger part is found without being cut out
_LEAST_FILLED = 0.6  # of its box; a white sky on a white page takes the rest


class _Block(NamedTuple):
    left: int
    top: int
    filled: Array  # for each cell, whether it may belong to a photo


def has_grounds(picture: Image.Image) -> bool:
    """Whether enough of it is painted in plain colors for it to be a screenshot."""
    planes = _planes(picture)
    return min(planes.shape[1:]) >= _CELL and float(_grounds(planes)[1].sum()) >= _LEAST_PAINTED


def photos_within(screen: Image.Image) -> list[Box]:
    """Their left, top, right and bottom as fractions of the screen, the largest first."""
    planes = _planes(screen)
    on_ground = np.zeros(planes.shape[1:], bool)
    for color in _grounds(planes)[0][..., None, None].astype(int):
        darkest, lightest = np.clip([color - _SPREAD, color + _SPREAD], 0, 255).astype(np.uint8)
        on_ground |= ((planes >= darkest) & (planes <= lightest)).all(axis=0)
    off_ground = ~tiled(np.logical_or, on_ground, _CELL)
    # A wallpaper may be a gradient. Leaving out all that is smooth costs a photo its sky.
    return _boxes(off_ground, planes) or _boxes(off_ground & (_contrasts(planes) > _SPREAD), planes)


def _planes(picture: Image.Image) -> Array:
    reduced = picture.reduce(-(-max(picture.size) // SCREEN_SIDE))
    return np.stack([np.asarray(band) for band in reduced.split()])


def _contrasts(planes: Array) -> Array:
    ranges = tiled(np.maximum, planes, _CELL) - tiled(np.minimum, planes, _CELL)
    return np.asarray(ranges.max(axis=0))


def _grounds(planes: Array) -> tuple[Array, Array]:
    """The colors that fill many cells exactly, and the share of the cells for each."""
    plain = _contrasts(planes) == 0
    rows, columns = np.nonzero(plain)
    cells = planes[:, rows * _CELL, columns * _CELL].T
    _, firsts, counts = np.unique(cells @ [1 << 16, 1 << 8, 1], True, return_counts=True)
    common = counts >= _LEAST_GROUND * plain.size
    return cells[firsts[common]], counts[common] / plain.size


def _boxes(filled: Array, planes: Array) -> list[Box]:
    """Of the blocks that are as large and as solid as a photo, the largest first."""
    down, across = (_CELL / side for side in planes.shape[1:])
    blocks = _cut(_Block(0, 0, filled), _SMALLEST_AREA * filled.size)
    return [
        (left * across, top * down, (left + cells.shape[1]) * across, (top + len(cells)) * down)
        for left, top, cells in sorted(blocks, key=lambda block: -block.filled.size)
        if cells.size <= _LARGEST_AREA * filled.size and cells.mean() >= _LEAST_FILLED
    ]


def _cut(block: _Block, fewest_cells: float) -> Iterator[_Block]:
    """Cut at nearly empty rows and columns until none is left: a recursive XY cut."""
    left, top, filled = block
    if filled.size < fewest_cells:
        return
    rows, columns = (
        counts > _NEARLY_EMPTY * counts.max() for counts in (filled.sum(axis=1), filled.sum(axis=0))
    )
    if not rows.all():
        for run in runs(rows):
            yield from _cut(_Block(left, top + run.start, filled[run]), fewest_cells)
    elif not columns.all():
        for run in runs(columns):
            yield from _cut(_Block(left + run.start, top, filled[:, run]), fewest_cells)
    else:
        yield block
