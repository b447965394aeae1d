"""Pairs of photos that might be the same picture, from their stored sketches."""

from sqlite3 import Connection

import numpy as np

from cbir.descriptors.planes import TURNS, swaps_axes, turned
from cbir.descriptors.sketch import GRID, SKETCH
from cbir.duplicates import neighbors
from cbir.jobs import Progress
from cbir.measures.base import Array
from cbir.methods import COPY
from cbir.search.choice import searchable
from cbir.store import duplicates as store
from cbir.store import photos, vectors
from cbir.store.vectors import VectorSet

_APART = 3.5  # gray levels, as the root mean square over a grid
_STRETCH = 0.03  # what rounding to whole pixels does to a small picture's shape
_AT_ONCE = 2048
_MOST_SIFTED = 1000  # sketches for one photo from outside; scanned pages are all near one another
# One cell of each set that turning and mirroring exchange.
_WEDGE = np.triu_indices(GRID // 2)


def pairs(db: Connection, progress: Progress) -> Array:
    """Rows of two photo ids, likeliest first. Of identical files only one takes part."""
    vector_set = searchable(db, COPY).vector_set
    if vector_set is None:
        return np.empty((0, 2), np.int64)
    ids, points = _points(db, vector_set, store.comparable(db), progress)
    progress.begin("Looking for look-alikes", neighbors.TREES)
    near = ids[neighbors.near_pairs(points, _APART * np.sqrt(points.shape[1]), progress)]
    progress.begin("Sifting look-alikes", len(near))
    apart = np.empty(len(near), np.float32)
    for start in range(0, len(near), _AT_ONCE):
        part = slice(start, start + _AT_ONCE)
        apart[part] = _apart(_sketches(db, vector_set, near[part]))
        progress.advance(len(near[part]))
    order = np.argsort(apart, kind="stable")[: np.count_nonzero(apart <= _APART)]
    return np.asarray(near[order])


class Lookup:
    """Finds the photos that might be the same picture as one from outside the library."""

    def __init__(self, db: Connection) -> None:
        self._vector_set = searchable(db, COPY).vector_set
        if self._vector_set:
            # It is quicker to sort out the few near photos later than all photos now.
            wanted = np.sort(np.array(photos.all_ids(db), np.int64))
            ids, points = _points(db, self._vector_set, wanted, Progress())
            # Near points are as near in their means, so one short range of this order holds them.
            means = points.mean(axis=1)
            order = np.argsort(means)
            self._ids, self._means = ids[order], means[order]
            self._points = points[order].astype(np.float32)
            self._lengths = np.einsum("nk,nk->n", self._points, self._points)

    def near(self, db: Connection, sketch: Array, most: int) -> list[int]:
        """The likeliest first, for one `SKETCH`."""
        if not self._vector_set:
            return []
        point = _point(sketch["grid"]).astype(np.float32)
        part = slice(*np.searchsorted(self._means, [point.mean() - _APART, point.mean() + _APART]))
        squares = self._lengths[part] - 2 * (self._points[part] @ point) + point @ point
        rows = np.flatnonzero(squares <= _APART**2 * len(point))
        rows = rows[np.argsort(squares[rows])[:_MOST_SIFTED]]
        ids = store.comparable(db, among=self._ids[part][rows])
        if not len(ids):
            return []
        sketches = _sketches(db, self._vector_set, ids)
        apart = _apart(np.stack([np.full_like(sketches, sketch), sketches], axis=1))
        return [int(ids[row]) for row in np.argsort(apart)[:most] if apart[row] <= _APART]


def _points(
    db: Connection, vector_set: VectorSet, wanted: Array, progress: Progress
) -> tuple[Array, Array]:
    """The ids and points of those of these photos, given in order, that have a sketch."""
    ids, points = [np.empty(0, np.int64)], [np.empty((0, len(_WEDGE[0])), np.uint8)]
    progress.begin("Reading the index", len(wanted))
    for found, data in vectors.read(db, vector_set, wanted):
        asked = wanted[np.searchsorted(wanted, found)] == found
        ids.append(found[asked])
        points.append(_point(np.frombuffer(data, SKETCH)["grid"])[asked])
        progress.advance(len(ids[-1]))
    return np.concatenate(ids), np.concatenate(points)


def _point(grids: Array) -> Array:
    """The mean of a grid's eight turns, which no turn changes."""
    sums = sum(turned(grids, turn)[..., *_WEDGE].astype(np.uint16) for turn in TURNS)
    return np.asarray(np.rint(sums / len(TURNS)), np.uint8)


def _sketches(db: Connection, vector_set: VectorSet, ids: Array) -> Array:
    found, data = zip(*vectors.read(db, vector_set, np.unique(ids)), strict=True)
    return np.frombuffer(b"".join(data), SKETCH)[np.searchsorted(np.concatenate(found), ids)]


def _apart(sketches: Array) -> Array:
    """How far apart the grids of each pair are, at the best turn that fits their shapes."""
    first, second = sketches["grid"].astype(np.float32).swapaxes(0, 1)
    shapes = np.log(sketches["shape"])
    apart = np.empty((len(TURNS), len(sketches)), np.float32)
    for turn in TURNS:
        stretch = shapes[:, 0] - (-1) ** swaps_axes(turn) * shapes[:, 1]
        errors = first - turned(second, turn)
        squares = np.einsum("nyx,nyx->n", errors, errors)
        apart[turn] = np.where(np.abs(stretch) < _STRETCH, np.sqrt(squares) / GRID, np.inf)
    return np.asarray(apart.min(axis=0))
