"""Where a picture lies within another, or around it, by the edges in their sketches' grids."""

import math
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np

from cbir.descriptors.sketch import GRID
from cbir.measures.base import Array


class Sweep(NamedTuple):
    """The boxes to try: where the query would lie, in fractions of the other picture."""

    smallest: float  # area; above 1, the other picture is a part of the query
    largest: float
    cells: int  # a side of the other picture, at which edges are compared
    luck: float  # how much higher an unrelated picture scores, with more boxes of fewer cells


# Each way down to about half the area. Coarse cells forgive long steps, which are few.
LARGE_PARTS = Sweep(smallest=0.42, largest=1 / 0.42, cells=14, luck=0)
# A smaller part needs every cell of the grid, and one below a fifth has too few to tell by.
SMALL_PARTS = Sweep(smallest=0.17, largest=0.42, cells=GRID, luck=0.05)
# The same the other way round. The query's grid has about so many cells for such a part.
SURROUNDINGS = Sweep(smallest=1 / 0.42, largest=1 / 0.17, cells=9, luck=0.05)

_MOVE = 0.75  # cells from one box to the next, so that one is within half a cell of the truth
_AREA_STEPS = [1.25**step for step in range(8)]  # each moves a box's sides by about a cell
_SHAPE_STEP = 0.04  # pictures whose shapes differ by less share their boxes
_FEWEST_CELLS = 4  # a side; fewer have no edges worth the name
_FAINT = 2  # gray levels a cell; stronger edges all count alike, so that no one horizon decides


class _Edges(NamedTuple):
    slopes: Array  # (..., down, 2, across): both ways, and of nearly equal length
    squares: Array  # (..., down, across): of that length


def locate(query: Array, grids: Array, shapes: Array, sweep: Sweep) -> tuple[Array, Array]:
    """For each grid, the best correlation of its edges with the query's, and the box for that.

    `shapes` are the width over the height of each one's box, which keeps the query's proportions.
    """
    correlations, boxes = np.zeros(len(grids), np.float32), np.zeros((len(grids), 4))
    edges = _edges(grids.astype(np.float32), sweep.cells, sweep.cells)
    query_edges = cache(partial(_edges, query.astype(np.float32)))
    groups = np.rint(np.log(shapes) / _SHAPE_STEP)
    for group in set(groups.tolist()):
        rows = np.flatnonzero(groups == group)
        theirs = _Edges(edges.slopes[rows], edges.squares[rows])
        scores, tried = [], []
        for width, height in _sizes(math.exp(group * _SHAPE_STEP), sweep):
            across, down = _spans(width, sweep.cells), _spans(height, sweep.cells)
            own = query_edges(down.cells, across.cells)
            scores.append(_correlations(own, theirs, across, down))
            tried.append(_boxes(across, down))
        if scores:
            every = np.concatenate(scores, axis=1)
            correlations[rows] = every.max(axis=1)
            boxes[rows] = np.concatenate(tried)[every.argmax(axis=1)]
    return correlations, boxes


def _sizes(shape: float, sweep: Sweep) -> Iterator[tuple[float, float]]:
    """From the largest box that fits inside downwards, and from the smallest around it upwards."""
    inner = min(shape, 1 / shape)
    for area in sorted({area for step in _AREA_STEPS for area in (inner / step, step / inner)}):
        if sweep.smallest <= area < sweep.largest:
            yield round(math.sqrt(area * shape), 2), round(math.sqrt(area / shape), 2)


class _Spans:
    """Every place for one side of a box, along a line of `cells` of the other picture."""

    def __init__(self, length: float, cells: int) -> None:
        self.length, self.cells = length, max(round(length * cells), _FEWEST_CELLS)
        self.starts = np.linspace(0, 1 - length, math.ceil(abs(1 - length) * cells / _MOVE) + 1)
        # Axes: the place, the query's cell, and the other picture's cell.
        self.samplers = _weights(self.starts[:, None] + length * _centers(self.cells), cells)
        self.own_shares, self.their_shares = self.samplers.sum(axis=2), self.samplers.sum(axis=1)


_spans = cache(_Spans)


def _correlations(own: _Edges, theirs: _Edges, across: _Spans, down: _Spans) -> Array:
    """(picture, box). The two directions are sampled apart, which saves most of the work."""
    count, cells, _ = theirs.squares.shape
    lines = down.samplers.reshape(-1, cells) @ theirs.slopes.reshape(count, cells, -1)
    columns = own.slopes.reshape(-1, across.cells) @ across.samplers
    products = lines.reshape(count * len(down.starts), -1) @ columns.reshape(len(columns), -1).T
    energies = down.their_shares @ theirs.squares @ across.their_shares.T
    energies *= down.own_shares @ own.squares @ across.own_shares.T
    return np.asarray(products.reshape(count, -1) / np.sqrt(energies.reshape(count, -1) + 1))


@lru_cache(maxsize=1024)
def _boxes(across: _Spans, down: _Spans) -> Array:
    corners = np.stack(np.meshgrid(across.starts, down.starts), axis=-1).reshape(-1, 2)
    return np.hstack([corners, np.add(corners, (across.length, down.length))])


def _edges(grids: Array, down: int, across: int) -> _Edges:
    (rows, row_slopes), (columns, column_slopes) = _resampling(down), _resampling(across)
    slopes = np.stack([rows @ grids @ column_slopes.T, row_slopes @ grids @ columns.T], axis=-2)
    squares = slopes[..., 0, :] ** 2 + slopes[..., 1, :] ** 2
    padded = squares + _FAINT**2
    return _Edges(slopes / np.sqrt(padded)[..., None, :], squares / padded)


@cache
def _resampling(cells: int) -> tuple[Array, Array]:
    """The matrices that give a line of the grid as so many cells, and the slopes along those."""
    weights = _weights(_centers(cells), GRID, reach=max(GRID / cells, 1))
    weights /= weights.sum(axis=1, keepdims=True)
    return weights, np.gradient(weights, axis=0)


def _weights(places: Array, cells: int, reach: float = 1) -> Array:
    """Those that read a line of cells at some places, which are fractions of the line."""
    offsets = (places[..., None] - _centers(cells)) * cells / reach
    return np.asarray(np.maximum(1 - np.abs(offsets), 0), np.float32)


def _centers(cells: int) -> Array:
    return (np.arange(cells) + 0.5) / cells
