"""Histograms as distributions: entropy difference, relative entropy and its maximum, in bits."""

import numpy as np
from numpy.typing import NDArray

from cbir.measures.base import Array, Measure, Rows
from cbir.measures.columns import by_bin, heaviest
from cbir.measures.histograms import TOTAL, entropy, in_chunks

# Both histograms are mixed with this much of the uniform one, so that no bin is empty.
SMOOTHING = 0.01
_FLOAT32_SLACK = 1e-4
_MOST_HEAVY = 64
_CHUNK = 2048


def _entropies(vectors: Array) -> Array:
    return in_chunks(entropy, vectors)


class EntropyDifference(Measure):
    """|H(p) − H(q)| (Zachary and Iyengar, section 3.3)."""

    def __init__(self, query: Array) -> None:
        super().__init__(query)
        self._entropy = entropy(query)

    def distances(self, vectors: Array) -> NDArray[np.float64]:
        return self.bounds(Rows(vectors))

    def bounds(self, rows: Rows) -> NDArray[np.float64]:
        return np.asarray(np.abs(rows.derived(_entropies) - self._entropy))


class RelativeEntropy(Measure):
    """The Kullback–Leibler divergence D(q‖p) = Σ q·log₂(q/p) of a row p from the query q."""

    both_ways = False

    def __init__(self, query: Array) -> None:
        super().__init__(query)
        # Mixing with the uniform histogram is adding the same few shares to every bin.
        self._padding = TOTAL * SMOOTHING / (1 - SMOOTHING) / len(query)
        self._total = TOTAL / (1 - SMOOTHING)
        self._padded = query + self._padding
        self._heavy = heaviest(query, 0.9)[:_MOST_HEAVY]
        self._merged_query = self._merge(query[self._heavy])

    def distances(self, vectors: Array) -> NDArray[np.float64]:
        padded = vectors + self._padding
        ratios = np.log2(padded / self._padded)
        divergence = -(ratios @ self._padded)
        if self.both_ways:
            divergence = np.maximum(divergence, np.einsum("ij,ij->i", padded, ratios))
        return np.asarray(np.maximum(divergence, 0) / self._total)

    def bounds(self, rows: Rows) -> NDArray[np.float32]:
        """The divergence with all light bins merged into one, which can only lower it."""
        columns = rows.derived(by_bin)
        starts = range(0, columns.shape[1], _CHUNK)
        most = [self._merged(columns[self._heavy, start : start + _CHUNK]) for start in starts]
        return np.asarray(np.concatenate(most) / self._total - _FLOAT32_SLACK)

    def _merged(self, heavy: Array) -> Array:
        padded = self._merge(heavy)
        query = self._merged_query
        logs = np.log2(padded)
        divergence = query @ np.log2(query) - query @ logs
        if self.both_ways:
            backward = np.einsum("ij,ij->j", padded, logs) - np.log2(query) @ padded
            divergence = np.maximum(divergence, backward)
        return np.asarray(divergence)

    def _merge(self, heavy: Array) -> NDArray[np.float32]:
        """The padded counts of the heavy bins (the first axis), and of all others as one."""
        merged = np.empty((len(heavy) + 1, *heavy.shape[1:]), np.float32)
        merged[:-1], merged[-1] = heavy, TOTAL - heavy.sum(axis=0, dtype=np.uint16)
        merged[:-1] += self._padding
        merged[-1] += self._padding * (len(self.query) - len(heavy))
        return merged


class MaximumRelativeEntropy(RelativeEntropy):
    """max(D(q‖p), D(p‖q)) (Zachary and Iyengar, section 3.5)."""

    both_ways = True
