"""Guesses, from sketches alone, at how a library picture lies over the query."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from cbir.descriptors.planes import TURNS, slopes, swaps_axes, turned
from cbir.descriptors.sketch import GRID, LENGTH, all_turns
from cbir.measures.base import Array
from cbir.measures.dense import unit

_SAME_LAYOUT = 0.95
_EDGES_NEEDED = 0.45, 0.56, 0.7  # by the first row, the second, and the seventh onwards
_WHOLE = np.array([0.0, 0, 1, 1])
_STEPS = 16  # a part begins and ends at sixteenths of the whole
_CELLS = 14  # a side, at which edges are compared
_CENTERS = (np.arange(_CELLS) + 0.5) / _CELLS
_SMALLEST_PART = 0.42  # of the area
_TURNED_ROWS = 2  # how many rows are also tried cropped and turned at once


class Placement(NamedTuple):
    row: int
    turn: int  # to apply to the row's picture first
    box: Array  # its left, top, right and bottom, where the query's are 0, 0, 1 and 1
    rough: bool  # whether the box may be off by more than a pixel or two


def whole_placements(query: Array, sketches: Array) -> Iterator[Placement]:
    """For the rows that show all that the query does, borders aside; the likeliest first."""
    layouts = sketches["layouts"].astype(np.float32).reshape(2 * len(sketches), -1)
    turnings = np.concatenate(all_turns(query["layouts"]))
    # Axes: the row; whole or inside its border; the same for the query; the turn.
    cosines = (layouts @ turnings.T).reshape(-1, 2, 2, len(TURNS)) / LENGTH**2
    rows = np.flatnonzero(cosines.max(axis=(1, 2, 3)) > _SAME_LAYOUT)
    cosines = cosines[rows].reshape(len(rows), 4 * len(TURNS))
    # Grids tell apart what layouts cannot, such as screenshots of one program.
    unturned = np.stack([_unturned(query["grid"], turn) for turn in TURNS])
    grids = _centered(sketches["grid"][rows]) @ _centered(unturned).T
    whole = cosines[:, : len(TURNS)]
    whole[:] = np.where(whole > _SAME_LAYOUT, 1 + grids, whole)
    # Lazily, since thousands of screenshots may come this far and only a few are checked.
    for index in np.argsort(-cosines.max(axis=1), kind="stable"):
        row = int(rows[index])
        row_bordered, bordered, turn = np.unravel_index(cosines[index].argmax(), (2, 2, len(TURNS)))
        box = query["inside"].astype(float) if bordered else _WHOLE
        if row_bordered:
            box = _around(box, _turned_box(sketches["inside"][row], int(turn)))
        yield Placement(row, int(turn), box, rough=False)


def part_placements(query: Array, sketches: Array) -> Iterator[Placement]:
    """For the rows of which the query is a part, or which are a part of it; the likeliest first.

    Every part of the right shape is tried, by the correlation of the two pictures' edges.
    """
    tries = [(row, 0) for row in range(len(sketches))]
    tries += [(row, turn) for row, _ in tries[:_TURNED_ROWS] for turn in TURNS[1:]]
    grids = np.stack([turned(sketches["grid"][row], turn) for row, turn in tries])
    shapes = np.array([sketches["shape"][row] ** (-1) ** swaps_axes(turn) for row, turn in tries])

    parts = _parts()
    stretch = np.log(shapes / query["shape"])[:, None] - parts.log_shapes
    fits = np.abs(stretch) < 0.7 / _STEPS
    fits[:, parts.whole] = True  # a copy may be squeezed
    wanted = np.flatnonzero(fits.any(axis=0))
    across, down = parts.across[wanted], parts.down[wanted]
    templates = _templates(_edges(query["grid"]), across, down)

    edges = _edges(grids)
    covered = parts.samplers.sum(axis=2)
    energies = (covered @ (edges**2).sum(axis=1) @ covered.T)[:, down, across]
    energies *= np.vecdot(templates, templates)
    scores = edges.reshape(len(tries), -1) @ templates.T / np.sqrt(energies + 1)
    scores *= fits[:, wanted]

    # The rows with the nearest colors are nearly always the ones, so they need less.
    needed = np.interp(range(len(tries)), [0, 1, 6], _EDGES_NEEDED)
    margins = scores.max(axis=1) - needed
    for index in np.argsort(-margins, kind="stable")[: np.count_nonzero(margins >= 0)]:
        (row, turn), best = tries[index], scores[index].argmax()
        box = np.stack([parts.spans[across[best]], parts.spans[down[best]]], axis=1).ravel()
        yield Placement(row, turn, box, rough=True)
        # The edges of a caption's bar can draw the best box away from the plain one.
        if index < 3 and scores[index, parts.whole[wanted]].max() >= _EDGES_NEEDED[0]:
            yield Placement(row, turn, _WHOLE, rough=False)


def _templates(edges: Array, across: Array, down: Array) -> Array:
    """For each box, a row of the query's edges as they would lie in the other picture's cells."""
    samplers = _parts().samplers
    templates = (samplers[:, None] @ edges)[down].reshape(len(down), -1, _CELLS)
    # Boxes with the same span across are adjacent, and one large product beats many small ones.
    spans, starts = np.unique(across, return_index=True)
    for span, boxes in zip(spans, np.split(templates, starts[1:]), strict=True):
        lines = boxes.reshape(-1, _CELLS)
        lines[:] = lines @ samplers[span].T
    return np.asarray(templates.reshape(len(down), -1))


class _Parts:
    """Every box to try, as a span across and a span down."""

    def __init__(self) -> None:
        marks = range(_STEPS + 1)
        inner = np.array([(a, b) for a in marks for b in marks if b - a >= _STEPS / 2]) / _STEPS
        lengths = inner[:, 1] - inner[:, 0]
        # The same spans with the roles exchanged: the row's picture around the query.
        outer = (np.array([0, 1]) - inner[:, :1]) / lengths[:, None]
        self.spans = np.concatenate([inner, outer])
        pairs = np.array(np.nonzero(np.outer(lengths, lengths) >= _SMALLEST_PART))
        self.across, self.down = np.concatenate([pairs, pairs + len(inner)], axis=1)
        starts, lengths = self.spans[:, 0], self.spans[:, 1] - self.spans[:, 0]
        self.log_shapes = np.log(lengths[self.across] / lengths[self.down])
        self.whole = (lengths[self.across] == 1) & (lengths[self.down] == 1)
        # For each span, the matrix that interpolates the query's cells at the row's.
        self.samplers = _interpolation(starts[:, None] + lengths[:, None] * _CENTERS, _CELLS)
        self.coarser = _interpolation(_CENTERS, GRID)


_parts = cache(_Parts)


def _interpolation(places: Array, cells: int) -> Array:
    """The weights that read a line of cells at some places, given as fractions of the line."""
    offsets = places[..., None] * cells - (np.arange(cells) + 0.5)
    return np.asarray(np.maximum(1 - np.abs(offsets), 0), np.float32)


def _edges(grids: Array) -> Array:
    """(..., 2, cells, cells) slopes of nearly equal length, so that no one horizon decides."""
    both = slopes(grids.astype(np.float32))
    both /= np.sqrt((both**2).sum(axis=0) + 4)
    coarser = _parts().coarser
    return np.asarray(coarser @ np.moveaxis(both, 0, -3) @ coarser.T)


def _centered(grids: Array) -> Array:
    cells = grids.reshape(len(grids), GRID * GRID).astype(np.float32)
    return unit(cells - cells.mean(axis=1, keepdims=True))


def _unturned(grid: Array, turn: int) -> Array:
    return turned(grid.T, turn - 4) if swaps_axes(turn) else turned(grid, turn)


def _turned_box(box: Array, turn: int) -> Array:
    corners = box.astype(float).reshape(2, 2)
    corners = np.where([turn & 1, turn & 2], 1 - corners[::-1], corners)
    return (corners[:, ::-1] if swaps_axes(turn) else corners).ravel()


def _around(box: Array, inside: Array) -> Array:
    """The box of a picture whose part `inside` lies at `box`."""
    size = (box[2:] - box[:2]) / (inside[2:] - inside[:2])
    start = box[:2] - inside[:2] * size
    return np.concatenate([start, start + size])
