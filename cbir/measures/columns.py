"""Histograms laid out by bin. A few bins hold most of a query, and those few bound every row."""

import numpy as np
from numpy.typing import NDArray

from cbir.measures.base import Array

_TILE = 256  # rows turned at a time: five times as fast as one transpose, which misses the cache
_FEWEST_BINS = 16  # screenshots share their heaviest bin or two, so those alone bound nothing


def by_bin(vectors: Array) -> Array:
    """The transpose, with each bin contiguous."""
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
