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
# A bound merges the emptiest levels of the query, and of each row. With these many kept apart, it
# takes half the time of the distance, and rules out 99% of the rows. The kernel takes four at once.
_APART_IN_QUERY, _APART_IN_ROW = 4, 5
_FLOAT32_SLACK = 1e-3
_NEARLY_0 = 1e-20  # makes 0 · log 0 come out as 0
_CHUNK = 2048  # rows at a time, so that their co-occurrence matrices stay in the cache


@dataclass(frozen=True)
class _Levels:
    """A layout. Those with equal fields are the same one, so it is derived once."""

    thresholds: tuple[int, ...]
    parzen: bool

    def __call__(self, vectors: Array) -> tuple[Array, Array]:
        """For each row, a bit mask of the bins at each level, and the entropy of its levels."""
        masks = in_chunks(self._masks, vectors)
        return masks, _entropy(_sizes(masks), "float64", self.parzen)

    def _masks(self, vectors: Array) -> Array:
        reached = [np.packbits(vectors >= least, axis=1) for least in (0, *self.thresholds)]
        masks = np.stack(reached, axis=1)
        masks[:, :-1] ^= masks[:, 1:]
        return in_whole_registers(masks)


@dataclass(frozen=True)
class _MergedLevels:
    """The same layout with each row's emptiest levels merged, and the sizes of its masks."""

    levels: _Levels

    def __call__(self, vectors: Array) -> tuple[Array, Array, Array]:
        masks, entropies = self.levels(vectors)
        masks = _fullest_first(masks)
        others = np.bitwise_or.reduce(masks[:, _APART_IN_ROW:], axis=1, keepdims=True)
        masks = np.concatenate([masks[:, :_APART_IN_ROW], others], axis=1)
        return masks, _sizes(masks).astype(np.float32), entropies


def _sizes(masks: Array) -> Array:
    return np.asarray(np.bitwise_count(masks.view(np.uint64)).sum(axis=2, dtype=np.int32))


def _fullest_first(masks: Array) -> Array:
    return np.asarray(masks[np.arange(len(masks))[:, None], np.argsort(-_sizes(masks))])


def _cooccurrences(masks: Array, of_query: Packed) -> Array:
    """(row, its level, the query's level): the number of bins with that pair of levels."""
    shared_bits = of_query.dots(masks.reshape(-1, masks.shape[2]))
    # Signed integers turn into floats much faster.
    return shared_bits.view(np.int32).reshape(*masks.shape[:2], -1)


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


def _entropy(counts: Array, dtype: str, parzen: bool) -> Array:
    """Each row's entropy, from its counts of levels or of pairs of levels."""
    cells = densities = counts.reshape(len(counts), -1).astype(dtype)
    if parzen:
        densities = cells @ _parzen_window(counts.shape[1], counts.ndim - 1, dtype)
    bins = int(counts[0].sum())
    return np.asarray(math.log2(bins) - np.vecdot(cells, np.log2(densities + _NEARLY_0)) / bins)


class Information(Measure):
    """A distance made from H(X), H(Y) and H(X,Y), which rises with the last."""

    gains_from_threads = True

    def __init__(self, query: Array, levels: Sequence[int], parzen: bool = False) -> None:
        """`levels` are the counts at which a bin reaches its next level."""
        super().__init__(query)
        self._levels = _Levels(tuple(int(least) for least in levels), parzen)
        masks, (own_entropy,) = self._levels(query[None])
        self._own_entropy = float(own_entropy)
        self._masks = Packed(masks[0], bits=True)
        self._fullest_masks = Packed(_fullest_first(masks)[0, :_APART_IN_QUERY], bits=True)

    @abstractmethod
    def _from_entropies(self, of_query: float, of_row: Array, mutual: Array) -> Array: ...

    def distances(self, vectors: Array) -> NDArray[np.float64]:
        return self._scan(Rows(vectors), "float64")

    def bounds(self, rows: Rows) -> NDArray[np.float64]:
        """Merging levels can only lower H(X,Y). Parzen's window needs them all, though."""
        if self._levels.parzen or len(self._levels.thresholds) <= _APART_IN_ROW:
            return self._scan(rows, "float32") - _FLOAT32_SLACK
        masks, sizes, of_row = rows.derived(_MergedLevels(self._levels))
        joint = in_chunks(self._merged_entropy, masks, sizes, rows=2 * _CHUNK)
        return self._from_joint(of_row, joint) - _FLOAT32_SLACK

    def _scan(self, rows: Rows, dtype: str) -> Array:
        def joint_entropy(some: Array) -> Array:
            return _entropy(_cooccurrences(some, self._masks), dtype, self._levels.parzen)

        masks, of_row = rows.derived(self._levels)
        return self._from_joint(of_row, in_chunks(joint_entropy, masks, rows=_CHUNK))

    def _merged_entropy(self, masks: Array, sizes: Array) -> Array:
        # A row for each of the query's levels, since numpy is slow along short axes.
        cells = np.empty((_APART_IN_QUERY + 1, sizes.size), np.float32)
        cells[:-1] = _cooccurrences(masks, self._fullest_masks).reshape(sizes.size, -1).T
        cells[-1] = sizes.ravel() - cells[:-1].sum(axis=0)
        cells += _NEARLY_0
        logs = np.einsum("ij,ij->j", cells, np.log2(cells)).reshape(sizes.shape)
        bins = len(self.query)
        return np.asarray(math.log2(bins) - np.einsum("ij->i", logs) / bins)

    def _from_joint(self, of_row: Array, joint: Array) -> NDArray[np.float64]:
        mutual = np.maximum(self._own_entropy + of_row - joint, 0)
        return self._from_entropies(self._own_entropy, of_row, mutual)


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
