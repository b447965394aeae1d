"""Dense descriptors: directions, stored as int8 and compared by their angle."""

import numpy as np
from numpy.typing import NDArray

from cbir.measures.base import Array, Measure, Rows
from cbir.measures.kernels import Packed, dots, squares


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


def cosines_between(vectors: Array) -> NDArray[np.float32]:
    """Of each int8 row with each. Products of bytes take half the time of those of floats."""
    cosines = Packed(vectors).dots(vectors).astype(np.float32)
    scales = 1 / np.sqrt(np.maximum(cosines.diagonal(), 1))
    cosines *= scales
    cosines *= scales[:, None]
    return cosines


def _inverse_lengths(vectors: Array) -> NDArray[np.float64]:
    return 1 / np.sqrt(np.maximum(squares(vectors), 1))


def _rough_inverse_lengths(vectors: Array) -> NDArray[np.float32]:
    return _inverse_lengths(vectors).astype(np.float32)


class Angle(Measure):
    """1 − cos(query, row), from 0 to 2. Sums of int8 products are exact."""

    gains_from_threads = True

    def __init__(self, query: Array) -> None:
        super().__init__(query)
        self._inverse_length = float(_inverse_lengths(query[None])[0])

    def distances(self, vectors: Array) -> NDArray[np.float64]:
        cosines = dots(self.query, vectors) * _inverse_lengths(vectors) * self._inverse_length
        return np.asarray(np.maximum(1 - cosines, 0))

    def bounds(self, rows: Rows) -> NDArray[np.float32]:
        """The distance itself, in single precision."""
        cosines = dots(self.query, rows.vectors, "float32")
        cosines *= rows.derived(_rough_inverse_lengths)
        cosines *= self._inverse_length
        return np.asarray(np.subtract(1, cosines, out=cosines))
