"""Histograms laid out by bin. A few bins hold most of a query, and those few bound every row."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cbir.measures.base import Array

_TILE = 32  # rows turned at a time, which fit the innermost cache; a whole transpose misses it
_FEWEST_BINS = 16  # screenshots share their heaviest bin or two, so those alone bound nothing
# A bin that fewer of the rows use is kept as a list of those. That halves the layout of colors.
_RARE = 1 / 8
_FEWEST_ROWS = 10_000  # for such lists: fewer take little room, and are laid out anew more often


class Columns:
    """The counts of each bin in all rows."""

    def __init__(self, vectors: Array) -> None:
        self.rows = len(vectors)
        columns = _transposed(vectors)
        self._rare = dict(_rare_bins(columns)) if self.rows >= _FEWEST_ROWS else {}
        common = [bin for bin in range(len(columns)) if bin not in self._rare]
        kept = columns[common] if self._rare else columns
        self._common: dict[int, Array] = dict(zip(common, kept, strict=True))
        self.nbytes = kept.nbytes + sum(part.nbytes for part in chain(*self._rare.values()))

    def __getitem__(self, bin: Any) -> Array:
        if bin in self._common:
            return self._common[bin]
        users, counts = self._rare[bin]
        column = np.zeros(self.rows, counts.dtype)
        column[users.astype(np.intp)] = counts
        return column


def _rare_bins(columns: Array) -> Iterator[tuple[int, tuple[Array, Array]]]:
    """Each one's number, with the rows that use it and their counts."""
    for bin, column in enumerate(columns):
        used = column != 0
        if np.count_nonzero(used) < _RARE * len(column):
            users = np.flatnonzero(used)
            yield bin, (users.astype(np.min_scalar_type(len(column) - 1)), column[users])


def _transposed(vectors: Array) -> Array:
    columns = np.empty(vectors.shape[::-1], vectors.dtype)
    for start in range(0, len(vectors), _TILE):
        columns[:, start : start + _TILE] = vectors[start : start + _TILE].T
    return columns


def heaviest(weights: Array, share: float) -> NDArray[np.intp]:
    """The fewest bins that hold `share` of the weight, heaviest first."""
    order = np.argsort(weights, kind="stable")[::-1]
    running = np.cumsum(weights[order], dtype=np.float64)
    needed = int(np.searchsorted(running, share * running[-1])) + 1
    return order[: min(max(needed, _FEWEST_BINS), np.count_nonzero(weights))]
