"""Reranking a shortlist of directions by how well each is connected to the query.

Pictures of one kind form chains and clusters, so a row that is near the query's neighbors is a
better match than one that is just as near the query but stands alone. A walk that starts at the
query and steps between near neighbors finds the former more often.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cbir.measures.base import Array
from cbir.measures.dense import cosines_between, unit

COPY_COSINE = 0.95
_ONE_SIDED = 0.1  # weight of a link that only one end counts among its nearest
_STEPS = 20


@dataclass(frozen=True)
class Diffusion:
    stable: int  # how many leading dimensions are the same in a resized, mirrored or turned copy
    neighbors: int  # links from each row
    temperature: float  # a link is e times weaker for each such step down in cosine
    persistence: float  # the chance that the walk goes on after a step
    influence: float  # 0 leaves the first stage's order as it is

    def distances(self, query: Array, vectors: Array) -> NDArray[np.float64]:
        """1 − cos · (visits / most visits)^influence for each int8 row, from 0 to 1.

        A copy of the query is nearer than any row that is not, and an equal row is at 0.
        """
        points = np.vstack([query, vectors])
        cosines = cosines_between(points)
        leading = unit(points[:, : self.stable])
        as_copy = np.maximum(cosines[0], leading @ leading[0])
        is_copy = as_copy >= COPY_COSINE

        # Copies of one another are one node, or they would have only each other as neighbors.
        np.fill_diagonal(cosines, 1)
        original = np.where(is_copy, 0, (cosines >= COPY_COSINE).argmax(axis=1))
        is_node = np.zeros(len(points), bool)
        is_node[original] = True
        to_query = cosines[0].copy()
        reach = self._reach(cosines, is_node)[original]

        likeness = np.where(is_copy, as_copy, to_query * reach**self.influence)
        # Rounded, because float32 leaves equal rows 1e-7 apart.
        return np.asarray(np.clip(1 - likeness[1:], 0, 1, dtype=np.float64).round(5))

    def _reach(self, cosines: Array, is_node: Array) -> Array:
        """How often a walk from node 0 is at each node, relative to the most visited other one."""
        if not is_node[1:].any():
            return np.ones(len(is_node))
        step = self._step(cosines, is_node)
        visits = np.zeros(len(step), np.float32)
        for _ in range(_STEPS):
            visits[0] += 1
            visits = np.vecdot(step, visits)  # `@` would wait for threads that it hardly needs
        return np.asarray(np.clip(visits / visits[1:].max(), 1e-6, 1))

    def _step(self, cosines: Array, is_node: Array) -> Array:
        """The matrix that takes a walk one step further. It is written over `cosines`."""
        count = len(cosines)
        cosines[:, ~is_node] = -np.inf
        rank = count - min(self.neighbors + 1, int(is_node.sum()))
        # NumPy sorts rows this short faster than it partitions them.
        least = np.where(is_node, np.sort(cosines, axis=1)[:, rank], np.inf)
        near = cosines >= least[:, None]
        np.fill_diagonal(near, False)
        links = np.flatnonzero(near)
        start = links // count
        end = links - start * count
        reversed_links = end * count + start

        mutual = near.take(reversed_links)
        weights = np.exp((cosines.take(links) - 1) / self.temperature, dtype=np.float64)
        weights *= np.where(mutual, 1, _ONE_SIDED)
        degrees = np.bincount(start, weights, count) + np.bincount(end, weights * ~mutual, count)
        weights *= self.persistence / np.sqrt(degrees[start] * degrees[end])
        step = cosines.reshape(-1)
        step.fill(0)
        step[links] = step[reversed_links] = weights.astype(np.float32)
        return step.reshape(count, count)
