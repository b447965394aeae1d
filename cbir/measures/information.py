"""Mutual information between two histograms (Hou, Fan and Li, equations 2–7), in bits.

Each bin's count is reduced to one of a few levels. The two random variables are the level of a
bin, picked at random, in the query and in the row.
"""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from cbir.measures.base import Array, Measure, Rows
from cbir.measures.histograms import in_chunks
from cbir.measures.kernels import Packed, in_whole_registers

PARZEN_SIGMA = 0.5  # in levels
_CHUNK = 2048  # rows at a time, so that their co-occurrence matrices stay in the cache


@dataclass(frozen=True)
class _Levels:
    """The layout for some thresholds. Equal thresholds are one layout, so it is derived once."""

    thresholds: tuple[int, ...]

    def __call__(self, vectors: Array) -> tuple[Array, Array]:
        """For each row and level, a bit mask of the bins that have it, and their number."""
        masks = in_chunks(self._masks, vectors)
        return masks, np.bitwise_count(masks).sum(axis=2, dtype=np.uint16)

    def _masks(self, vectors: Array) -> Array:
        reached = [np.packbits(vectors >= least, axis=1) for least in (0, *self.thresholds)]
        masks = np.stack(reached, axis=1)
        masks[:, :-1] ^= masks[:, 1:]
        return in_whole_registers(masks)


@cache
def _parzen_window(levels: int, variables: int, dtype: str) -> Array:
    """Equation 5's Gaussian between all levels, or between all pairs of levels.

    Its constant factor cancels in I(X;Y). Without it, entropies are never negative.
    """
    steps = np.subtract.outer(np.arange(levels), np.arange(levels))
    window = np.exp(-(steps**2) / (2 * PARZEN_SIGMA**2))
    if variables == 2:
        window = np.kron(window, window)
    return np.where(window > 1e-12, window, 0).astype(dtype)  # denormal numbers are slow


class Information(Measure):
    """A distance made from H(X), H(Y) and I(X;Y)."""

    def __init__(self, query: Array, levels: Sequence[int], parzen: bool = False) -> None:
        """`levels` are the counts at which a bin reaches its next level."""
        super().__init__(query)
        self._levels = _Levels(tuple(int(least) for least in levels))
        self._parzen = parzen
        masks, totals = self._levels(query[None])
        self._masks = Packed(masks[0], bits=True)
        self._own_entropy = float(self._entropy(totals, "float64")[0])

    @abstractmethod
    def _from_entropies(self, of_query: float, of_row: Array, mutual: Array) -> Array: ...

    def distances(self, vectors: Array) -> NDArray[np.float64]:
        return self._scan(Rows(vectors), "float64")

    def bounds(self, rows: Rows) -> NDArray[np.float32]:
        # No cheap bound prunes well here, so this is the distance itself in single precision.
        return np.asarray(self._scan(rows, "float32") - 1e-3)

    def _scan(self, rows: Rows, dtype: str) -> Array:
        masks, totals = rows.derived(self._levels)
        joint = in_chunks(
            lambda some: self._entropy(self._cooccurrences(some), dtype), masks, _CHUNK
        )
        of_row = self._entropy(totals, dtype)
        mutual = np.maximum(self._own_entropy + of_row - joint, 0)
        return self._from_entropies(self._own_entropy, of_row, mutual)

    def _cooccurrences(self, masks: Array) -> Array:
        """(row, its level, the query's level): the number of bins with that pair of levels."""
        rows, levels, _ = masks.shape
        shared_bits = self._masks.dots(masks.reshape(rows * levels, -1))
        # Signed integers turn into floats much faster.
        return shared_bits.view(np.int32).reshape(rows, levels, levels)

    def _entropy(self, counts: Array, dtype: str) -> Array:
        """Each row's entropy, from its counts of levels or of pairs of levels."""
        cells = counts.reshape(len(counts), -1).astype(dtype)
        densities = cells
        if self._parzen:
            densities = cells @ _parzen_window(counts.shape[1], counts.ndim - 1, dtype)
        bins = len(self.query)
        return np.asarray(math.log2(bins) - np.vecdot(cells, np.log2(densities + 1e-20)) / bins)


class MutualInformation(Information):
    """−I(X;Y), from −3 to 0 (equation 2)."""

    def _from_entropies(self, of_query: float, of_row: Array, mutual: Array) -> Array:
        return -mutual


class NormalizedInformation(Information):
    """1 − I(X;Y) / max(H(X), H(Y)), from 0 to 1; 0 for two flat histograms (equation 6)."""

    def _from_entropies(self, of_query: float, of_row: Array, mutual: Array) -> Array:
        most = np.maximum(of_query, of_row)
        return np.asarray(np.maximum(most - mutual, 0) / np.maximum(most, 1e-3))


class InformationDistance(Information):
    """H(X,Y) − I(X;Y), from 0 to 4 with four levels (equation 7)."""

    def _from_entropies(self, of_query: float, of_row: Array, mutual: Array) -> Array:
        return np.asarray(np.maximum(of_query + of_row - 2 * mutual, 0))
