"""Reranking a shortlist of directions by how well each is connected to the query.

Pictures of one kind form chains and clusters, so a row that is near the query's neighbors is a
better match than one that is just as near the query but stands alone. A walk that starts at the
query and steps between near neighbors finds the former more often.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cbir.measures.base import Array
from cbir.measures.dense import unit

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
        """1 − cos · (visits / most visits)^influence for each row, from 0 to 1.

        A copy of the query is nearer than any row that is not, and an equal row is at 0.
        """
        points = unit(np.vstack([query, vectors]))
        cosines = points @ points.T
        leading = unit(points[:, : self.stable])
        as_copy = np.maximum(cosines[0], leading @ leading[0])
        is_copy = as_copy >= COPY_COSINE

        # Copies of one another are one node, or they would have only each other as neighbors.
        np.fill_diagonal(cosines, 1)
        original = np.where(is_copy, 0, (cosines >= COPY_COSINE).argmax(axis=1))
        nodes, node_of = np.unique(original, return_inverse=True)
        reach = self._reach(cosines[nodes].take(nodes, axis=1))[node_of]

        likeness = np.where(is_copy, as_copy, cosines[0] * reach**self.influence)
        # Rounded, because float32 leaves equal rows 1e-7 apart.
        return np.asarray(np.clip(1 - likeness[1:], 0, 1).round(5))

    def _reach(self, cosines: Array) -> Array:
        """How often a walk from node 0 is at each node, relative to the most visited other one."""
        count = len(cosines)
        if count == 1:
            return np.ones(1)
        start, end, weights = self._links(cosines)
        degrees = np.bincount(start, weights)
        weights *= self.persistence / np.sqrt(degrees[start] * degrees[end])
        visits: Array = np.zeros(count)
        for _ in range(_STEPS):
            visits[0] += 1
            visits = np.bincount(end, weights * visits[start])
        return np.asarray(np.clip(visits / visits[1:].max(), 1e-6, 1))

    def _links(self, cosines: Array) -> tuple[Array, Array, Array]:
        """The two ends and the weight of each link, in both directions."""
        count = len(cosines)
        rank = max(count - 1 - self.neighbors, 0)
        near = cosines >= np.partition(cosines, rank, axis=1)[:, rank, None]
        np.fill_diagonal(near, False)
        start, end = np.divmod(np.flatnonzero(near), count)
        one_sided = ~near[end, start]
        weights = np.exp((cosines[start, end] - 1) / self.temperature, dtype=np.float64)
        weights[one_sided] *= _ONE_SIDED
        return (
            np.concatenate([start, end[one_sided]]),
            np.concatenate([end, start[one_sided]]),
            np.concatenate([weights, weights[one_sided]]),
        )
