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
from cbir.measures.columns import by_bin

LEVELS = 8
PARZEN_SIGMA = 0.5  # in levels
_CHUNK = 2048  # rows at a time, so that their counters stay in the cache
_BINS_AT_ONCE = 32


@dataclass(frozen=True)
class _Leveled:
    shifts: NDArray[np.uint8]  # (bin, row): 8 × level
    totals: NDArray[np.uint16]  # (row, level): how many bins have it


@dataclass(frozen=True)
class _Levels:
    """The layout for some thresholds. Equal thresholds are one layout, so it is derived once."""

    thresholds: tuple[int, ...]

    def __call__(self, vectors: Array) -> list[_Leveled]:
        chunks = []
        for start in range(0, len(vectors), _CHUNK):
            shifts = by_bin(self.of(vectors[start : start + _CHUNK]) * np.uint8(8))
            chunks.append(_Leveled(shifts, _count_levels(shifts, np.arange(len(shifts)))))
        return chunks

    def of(self, counts: Array) -> NDArray[np.uint8]:
        levels = np.zeros(counts.shape, np.uint8)
        for least in self.thresholds:
            levels += (counts >= least).view(np.uint8)
        return levels


def _count_levels(shifts: Array, bins: Array) -> NDArray[np.uint16]:
    """(row, level): how many of these bins have it. Each byte of a uint64 counts one level."""
    counts = np.zeros((shifts.shape[1], LEVELS), np.uint16)
    for start in range(0, len(bins), _BINS_AT_ONCE):
        ones = shifts[bins[start : start + _BINS_AT_ONCE]].astype(np.uint64)
        np.left_shift(np.uint64(1), ones, out=ones)
        counts += ones.sum(axis=0).view(np.uint8).reshape(counts.shape)
    return counts


@cache
def _parzen_window(dtype: str) -> Array:
    """Equation 5's Gaussian between all levels. In two dimensions it is the product of two.

    Its constant factor cancels in I(X;Y). Without it, entropies are never negative.
    """
    steps = np.subtract.outer(np.arange(LEVELS), np.arange(LEVELS))
    window = np.exp(-(steps**2) / (2 * PARZEN_SIGMA**2))
    return np.where(window > 1e-12, window, 0).astype(dtype)  # denormal numbers are slow


class Information(Measure):
    """A distance made from H(X), H(Y) and I(X;Y)."""

    def __init__(self, query: Array, levels: Sequence[int], parzen: bool = False) -> None:
        """`levels` are the seven counts at which a bin reaches its next level."""
        super().__init__(query)
        self._levels = _Levels(tuple(int(least) for least in levels))
        self._parzen = parzen
        own = self._levels.of(query)
        self._bins = [np.flatnonzero(own == level) for level in range(LEVELS)]
        totals = np.bincount(own, minlength=LEVELS)
        self._commonest = int(totals.argmax())
        self._own_entropy = float(self._entropy(totals[None, None], "float64")[0])

    @abstractmethod
    def _from_entropies(self, of_query: float, of_row: Array, mutual: Array) -> Array: ...

    def distances(self, vectors: Array) -> NDArray[np.float64]:
        return self._scan(Rows(vectors), "float64")

    def bounds(self, rows: Rows) -> NDArray[np.float32]:
        # No cheap bound prunes well here, so this is the distance itself in single precision.
        return np.asarray(self._scan(rows, "float32") - 1e-3)

    def _scan(self, rows: Rows, dtype: str) -> Array:
        chunks = rows.derived(self._levels)
        joint = np.concatenate([self._entropy(self._cooccurrences(each), dtype) for each in chunks])
        of_row = np.concatenate([self._entropy(each.totals[None], dtype) for each in chunks])
        mutual = np.maximum(self._own_entropy + of_row - joint, 0)
        return self._from_entropies(self._own_entropy, of_row, mutual)

    def _cooccurrences(self, rows: _Leveled) -> NDArray[np.uint16]:
        """(query's level, row, row's level): the number of bins with that pair of levels."""
        joint = np.zeros((LEVELS, *rows.totals.shape), np.uint16)
        for level, bins in enumerate(self._bins):
            if level != self._commonest:
                joint[level] = _count_levels(rows.shifts, bins)
        # Most bins have one level in the query, and their counts are what the others leave.
        joint[self._commonest] = rows.totals - joint.sum(axis=0, dtype=np.uint16)
        return joint

    def _entropy(self, counts: Array, dtype: str) -> Array:
        """Each row's entropy, of its co-occurrences or, if the first axis is single, its levels."""
        shares = counts.astype(dtype)
        shares *= 1 / len(self.query)
        densities = shares
        if self._parzen:
            window = _parzen_window(dtype)
            densities = shares @ window
            if len(counts) == LEVELS:
                densities = np.tensordot(window, densities, 1)
        terms = np.log2(densities + 1e-20)
        terms *= shares
        return np.asarray(terms.sum(axis=0) @ np.full(LEVELS, -1, dtype))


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
    """H(X,Y) − I(X;Y), from 0 to 6 (equation 7)."""

    def _from_entropies(self, of_query: float, of_row: Array, mutual: Array) -> Array:
        return np.asarray(np.maximum(of_query + of_row - 2 * mutual, 0))
