"""Histograms as points in space: L1, L2, cosine and normalized correlation."""

from abc import abstractmethod

import numpy as np
from numpy.typing import NDArray

from cbir.measures.base import Array, Measure, Rows
from cbir.measures.columns import Columns, heaviest
from cbir.measures.histograms import TOTAL

_FLOAT32_SLACK = 1e-5


class L1(Measure):
    """Σ |p − q|, from 0 to 2. For normalized histograms that is 2 − 2·Σ min(p, q)."""

    def __init__(self, query: Array) -> None:
        super().__init__(query)
        self._heavy = heaviest(query, 0.85)
        self._light_share = TOTAL - int(query[self._heavy].sum())

    def distances(self, vectors: Array) -> NDArray[np.float64]:
        overlap = np.minimum(vectors, self.query).sum(axis=1, dtype=np.uint16)
        return np.asarray((TOTAL - overlap) * (2 / TOTAL))

    def bounds(self, rows: Rows) -> NDArray[np.float32]:
        columns = rows.derived(Columns)
        # At best a row overlaps all of the query's light bins.
        overlap = np.full(columns.rows, self._light_share, np.uint16)
        scratch = np.empty_like(overlap)
        for heavy in self._heavy.tolist():
            # numpy's minimum is vectorized between two arrays, but not against a scalar.
            scratch.fill(self.query[heavy])
            overlap += np.minimum(columns[heavy], scratch, out=scratch)
        return np.asarray((TOTAL - overlap) * np.float32(2 / TOTAL))


def _squares(vectors: Array) -> NDArray[np.float64]:
    # Σ p² ≤ TOTAL² < 2³², so uint32 is exact.
    return np.asarray(np.einsum("ij,ij->i", vectors, vectors, dtype=np.uint32), dtype=np.float64)


class _DotProduct(Measure):
    """A measure that falls as p·q rises, given the lengths of p and q."""

    def __init__(self, query: Array) -> None:
        super().__init__(query)
        self._weights = query.astype(np.float64)
        self._square = float(self._weights @ self._weights)
        self._heavy = heaviest(self._weights**2, 0.97)
        self._light_square = self._square - float((self._weights[self._heavy] ** 2).sum())

    @abstractmethod
    def _from_products(self, dots: Array, squares: Array) -> NDArray[np.float64]:
        """The distances, from each row's p·q and p·p."""

    def distances(self, vectors: Array) -> NDArray[np.float64]:
        dots = np.einsum("ij,j->i", vectors, self.query, dtype=np.uint32)
        return self._from_products(dots.astype(np.float64), _squares(vectors))

    def bounds(self, rows: Rows) -> NDArray[np.float64]:
        columns, squares = rows.derived(Columns), rows.derived(_squares)
        dots, heavy_squares = np.zeros((2, len(squares)), np.float32)
        for heavy in self._heavy:
            column = columns[heavy].astype(np.float32)
            dots += column * np.float32(self.query[heavy])
            heavy_squares += np.square(column, out=column)
        # Cauchy–Schwarz bounds what the light bins can add.
        light_squares = squares * (1 + _FLOAT32_SLACK) - heavy_squares
        most = dots * (1 + _FLOAT32_SLACK) + np.sqrt(light_squares * self._light_square)
        return self._from_products(most, squares)


class L2(_DotProduct):
    """√Σ (p − q)², from 0 to √2."""

    def _from_products(self, dots: Array, squares: Array) -> NDArray[np.float64]:
        return np.asarray(np.sqrt(np.maximum(squares + self._square - 2 * dots, 0)) / TOTAL)


class Cosine(_DotProduct):
    """The angle between p and q in radians, from 0 to π/2 (Zachary and Iyengar, table 1)."""

    def _from_products(self, dots: Array, squares: Array) -> NDArray[np.float64]:
        return np.asarray(np.arccos(np.minimum(dots / np.sqrt(squares * self._square), 1)))


class Correlation(_DotProduct):
    """1 − NC, from 0 to 2 (Hou, Fan and Li, equation 9). NC is 0 if either histogram is flat."""

    def _from_products(self, dots: Array, squares: Array) -> NDArray[np.float64]:
        flat = TOTAL**2 / len(self.query)
        spread = np.sqrt((squares - flat) * (self._square - flat))
        correlation = np.divide(dots - flat, spread, out=np.zeros_like(spread), where=spread > 0)
        return np.asarray(1 - np.minimum(correlation, 1))
