"""Dense descriptors: directions, stored as int8 and compared by their angle."""

import numpy as np
from numpy.typing import NDArray

from cbir.measures.base import Array, Measure, Rows
from cbir.measures.kernels import dots, squares


def quantize(direction: Array) -> NDArray[np.int8]:
    """Scale a vector to fill int8. Its length is lost, which the angle does not need."""
    return np.asarray(np.rint(direction * (127 / max(np.abs(direction).max(), 1e-12))), np.int8)


def unit(vectors: Array) -> NDArray[np.float32]:
    """The vectors along the last axis at length 1; zero stays zero."""
    values = vectors.astype(np.float32)
    lengths = np.linalg.norm(values, axis=-1, keepdims=True)
    return np.asarray(values / np.maximum(lengths, 1e-12))


def blend_directions(vectors: Array, weights: Array) -> NDArray[np.int8]:
    return quantize(weights @ unit(vectors))


def _inverse_lengths(vectors: Array) -> NDArray[np.float64]:
    return 1 / np.sqrt(np.maximum(squares(vectors), 1))


class Angle(Measure):
    """1 − cos(query, row), from 0 to 2. Sums of int8 products are exact."""

    def distances(self, vectors: Array) -> NDArray[np.float64]:
        return self.bounds(Rows(vectors))

    def bounds(self, rows: Rows) -> NDArray[np.float64]:
        cosines = dots(self.query, rows.vectors) * rows.derived(_inverse_lengths)
        cosines *= _inverse_lengths(self.query[None])
        return np.asarray(np.maximum(1 - cosines, 0))
