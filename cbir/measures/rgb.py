"""The RGB cube cut into 8×8×8 bins, and the quadratic form, which knows how near two bins are."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from cbir.measures.base import Array, Measure, Rows
from cbir.measures.histograms import TOTAL, in_chunks

BIN_COLORS = np.indices((8, 8, 8)).reshape(3, -1).T * 32 + 15.5  # each bin's center
_COMPONENTS = 64


def bin_of(colors: Array) -> Array:
    """The bin of each 8-bit color, given as red, green and blue along the first axis."""
    return np.asarray(np.ravel_multi_index(tuple(colors >> 5), (8, 8, 8)))


@cache
def _similarities() -> Array:
    """aᵢⱼ = 1 − d(cᵢ, cⱼ) / d_max."""
    apart = np.sqrt(sum(np.subtract.outer(channel, channel) ** 2 for channel in BIN_COLORS.T))
    return np.asarray(1 - apart / apart.max())


@cache
def _leading_axes() -> Array:
    """Axes along which the form is a sum of squares; dropping the others can only lower it."""
    # A difference of two histograms sums to zero, and on those the form is positive.
    matrix = _similarities()
    centered = matrix - matrix.mean(axis=0) - matrix.mean(axis=1, keepdims=True) + matrix.mean()
    values, axes = np.linalg.eigh(centered)
    return np.asarray(axes[:, -_COMPONENTS:] * np.sqrt(values[-_COMPONENTS:]) / TOTAL, np.float32)


def _projections(vectors: Array) -> tuple[Array, Array]:
    points = in_chunks(lambda chunk: chunk.astype(np.float32) @ _leading_axes(), vectors)
    return points, np.einsum("ij,ij->i", points, points)


class Quadratic(Measure):
    """(p − q)ᵀ A (p − q), from 0 to 2 (Zachary and Iyengar, table 1)."""

    def distances(self, vectors: Array) -> NDArray[np.float64]:
        used = np.flatnonzero(vectors.any(axis=0) | (self.query > 0))
        differences = (vectors[:, used] - self.query[used].astype(np.float64)) / TOTAL
        weighted = differences @ _similarities()[used][:, used]
        return np.asarray(np.maximum(np.einsum("ij,ij->i", weighted, differences), 0))

    def bounds(self, rows: Rows) -> NDArray[np.float32]:
        points, squares = rows.derived(_projections)
        query = self.query.astype(np.float32) @ _leading_axes()
        return np.asarray(squares - points @ (2 * query) + query @ query)
