"""Mutual information between two histograms (Hou, Fan and Li, equations 2–7), in bits.

Each bin's count is reduced to one of eight levels. The two random variables are the level of a
bin, picked at random, in the query and in the row.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from cbir.measures.base import Array, Measure, Rows

LEVELS = 8
PARZEN_SIGMA = 0.5  # in levels
_CHUNK = 2048  # rows at a time, so that their bit planes stay in the cache


@dataclass(frozen=True)
class _Planes:
    """Which bins of each row reach each threshold, a bit for a bin."""

    bits: NDArray[np.uint64]  # (threshold, word, row)
    reached: NDArray[np.uint16]  # (threshold, row): how many bits are set


@dataclass(frozen=True)
class _Levels:
    """The layout for some thresholds. Equal thresholds are one layout, so it is derived once."""

    thresholds: tuple[int, ...]

    def __call__(self, vectors: Array) -> list[_Planes]:
        starts = range(0, len(vectors), _CHUNK)
        return [self.planes(vectors[start : start + _CHUNK]) for start in starts]

    def planes(self, vectors: Array) -> _Planes:
        packed = np.stack([np.packbits(vectors >= least, axis=1) for least in self.thresholds])
        bits = np.ascontiguousarray(packed.view(np.uint64).transpose(0, 2, 1))
        return _Planes(bits, np.bitwise_count(bits).sum(axis=1, dtype=np.uint16))


def _cooccurrences(query: _Planes, rows: _Planes, bins: int) -> NDArray[np.uint16]:
    """(query's level, row's level, row): the number of bins with that pair of levels."""
    # First count the bins at or above each pair of levels; the last row and column stay zero.
    above = np.zeros((LEVELS + 1, LEVELS + 1, rows.bits.shape[2]), np.uint16)
    above[0, 0], above[0, 1:-1], above[1:-1, 0] = bins, rows.reached, query.reached
    for level, mask in enumerate(query.bits, start=1):
        np.bitwise_count(rows.bits & mask).sum(axis=1, dtype=np.uint16, out=above[level, 1:-1])
    return np.diff(np.diff(above, axis=0), axis=1)


@cache
def _surprises(bins: int, dtype: str) -> Array:
    """−p·log₂ p for every p that is a whole number of bins."""
    counts = np.arange(bins + 1)
    return np.asarray(counts / bins * np.log2(bins / np.maximum(counts, 1)), dtype=dtype)


@cache
def _parzen_window(variables: int, dtype: str) -> Array:
    """Equation 5's Gaussian between all levels, or all pairs of levels.

    Its constant factor cancels in I(X;Y). Without it, entropies are never negative.
    """
    steps = np.subtract.outer(np.arange(LEVELS), np.arange(LEVELS))
    window = np.exp(-(steps**2) / (2 * PARZEN_SIGMA**2))
    window[window < 1e-12] = 0  # denormal numbers are slow
    return np.asarray(window if variables == 1 else np.kron(window, window), dtype=dtype)


class Information(Measure):
    """A distance made from H(X), H(Y) and I(X;Y)."""

    def __init__(self, query: Array, levels: Sequence[int], parzen: bool = False) -> None:
        """`levels` are the seven counts at which a bin reaches its next level."""
        super().__init__(query)
        self._levels = _Levels(tuple(int(least) for least in levels))
        self._planes = self._levels.planes(query[None])
        self._parzen = parzen

    @abstractmethod
    def _from_entropies(self, of_query: Array, of_row: Array, mutual: Array) -> Array: ...

    def distances(self, vectors: Array) -> NDArray[np.float64]:
        return self._scan(Rows(vectors), "float64")

    def bounds(self, rows: Rows) -> NDArray[np.float32]:
        # No cheap bound prunes well here, so this is the distance itself in single precision.
        return np.asarray(self._scan(rows, "float32") - 1e-3)

    def _scan(self, rows: Rows, dtype: str) -> Array:
        return np.concatenate([self._chunk(planes, dtype) for planes in rows.derived(self._levels)])

    def _chunk(self, planes: _Planes, dtype: str) -> Array:
        joint = _cooccurrences(self._planes, planes, len(self.query))
        of_query = self._entropy(joint[..., :1].sum(axis=1), dtype)
        of_row = self._entropy(joint.sum(axis=0, dtype=np.uint16), dtype)
        mutual = of_query + of_row - self._entropy(joint, dtype)
        return self._from_entropies(of_query, of_row, np.maximum(mutual, 0))

    def _entropy(self, counts: Array, dtype: str) -> Array:
        """The entropy of each row's counts, which run over all axes but the last."""
        bins, cells = len(self.query), counts.reshape(-1, counts.shape[-1])
        if not self._parzen:
            return np.asarray(_surprises(bins, dtype).take(cells, mode="clip").sum(axis=0))
        shares = cells.astype(dtype) / bins
        densities = _parzen_window(counts.ndim - 1, dtype) @ shares
        return np.asarray(-(shares * np.log2(np.maximum(densities, 1e-9))).sum(axis=0))


class MutualInformation(Information):
    """−I(X;Y), from −3 to 0 (equation 2)."""

    def _from_entropies(self, of_query: Array, of_row: Array, mutual: Array) -> Array:
        return -mutual


class NormalizedInformation(Information):
    """1 − I(X;Y) / max(H(X), H(Y)), from 0 to 1; 0 for two flat histograms (equation 6)."""

    def _from_entropies(self, of_query: Array, of_row: Array, mutual: Array) -> Array:
        most = np.maximum(of_query, of_row)
        return np.asarray(np.maximum(most - mutual, 0) / np.maximum(most, 1e-3))


class InformationDistance(Information):
    """H(X,Y) − I(X;Y), from 0 to 6 (equation 7)."""

    def _from_entropies(self, of_query: Array, of_row: Array, mutual: Array) -> Array:
        return np.asarray(np.maximum(of_query + of_row - 2 * mutual, 0))
