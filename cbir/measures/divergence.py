"""Histograms as distributions: entropy difference, relative entropy and its maximum, in bits."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cbir.measures.base import Array, Measure, Rows
from cbir.measures.columns import Columns, heaviest
from cbir.measures.histograms import TOTAL, entropy, in_chunks

# Both histograms are mixed with this much of the uniform one, so that no bin is empty.
SMOOTHING = 0.01
_FLOAT32_SLACK = 1e-4
_MOST_HEAVY = 64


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

    def distances(self, vectors: Array) -> NDArray[np.float64]:
        padded = vectors + self._padding
        ratios = np.log2(padded / self._padded)
        divergence = -(ratios @ self._padded)
        if self.both_ways:
            divergence = np.maximum(divergence, np.einsum("ij,ij->i", padded, ratios))
        return np.asarray(np.maximum(divergence, 0) / self._total)

    def bounds(self, rows: Rows) -> NDArray[np.float32]:
        """The divergence with all light bins merged into one, which can only lower it."""
        columns = rows.derived(Columns)
        forward, backward = np.zeros((2, columns.rows), np.float32)
        for padded, own in self._merged(columns):
            ratios = padded * np.float32(1 / own)
            np.log2(ratios, out=ratios)
            if self.both_ways:
                backward += np.multiply(padded, ratios, out=padded)
            forward -= np.multiply(ratios, own, out=ratios)
        return np.asarray(np.maximum(forward, backward) / self._total - _FLOAT32_SLACK)

    def _merged(self, columns: Columns) -> Iterator[tuple[Array, float]]:
        """The rows' padded counts and the query's, of each heavy bin and of all others as one."""
        light = np.full(columns.rows, TOTAL, np.uint16)
        for heavy in self._heavy:
            column = columns[heavy]
            light -= column
            yield column + np.float32(self._padding), float(self._padded[heavy])
        padding = self._padding * (len(self.query) - len(self._heavy))
        yield light + np.float32(padding), float(self._total - self._padded[self._heavy].sum())


class MaximumRelativeEntropy(RelativeEntropy):
    """max(D(q‖p), D(p‖q)) (Zachary and Iyengar, section 3.5)."""

    both_ways = True
