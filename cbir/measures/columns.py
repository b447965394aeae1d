"""Histograms laid out by bin. A few bins hold most of a query, and those few bound every row."""

from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cbir.measures.base import Array

_TILE = 256  # rows turned at a time: five times as fast as one transpose, which misses the cache
_FEWEST_BINS = 16  # screenshots share their heaviest bin or two, so those alone bound nothing
# A bin that fewer of the rows use is kept as a list of those. That halves the layout of colors.
_RARE = 1 / 8


class Columns:
    """The counts of each bin in all rows."""

    def __init__(self, vectors: Array) -> None:
        self.rows = len(vectors)
        columns = _transposed(vectors)
        self._rare: dict[int, tuple[Array, Array]] = {}
        common = []
        for bin, column in enumerate(columns):
            used = column != 0
            if np.count_nonzero(used) >= _RARE * self.rows:
                common.append(bin)
            else:
                users = np.flatnonzero(used)
                self._rare[bin] = users.astype(np.min_scalar_type(self.rows - 1)), column[users]
        self._common: dict[int, Array] = dict(
            zip(common, columns[common] if self._rare else columns, strict=True)
        )
        parts = chain(self._common.values(), *self._rare.values())
        self.nbytes = sum(part.nbytes for part in parts)

    def __getitem__(self, bin: Any) -> Array:
        if bin in self._common:
            return self._common[bin]
        users, counts = self._rare[bin]
        column = np.zeros(self.rows, counts.dtype)
        column[users.astype(np.intp)] = counts
        return column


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
