"""From many photos to clusters of copies, with few comparisons."""

import numpy as np
import pytest

from cbir.duplicates.clustering import clusters
from cbir.duplicates.neighbors import near_pairs
from cbir.jobs import Progress


def test_near_pairs_agree_with_comparing_everything():
    random = np.random.default_rng(0)
    points = random.integers(20, 236, (1500, 55))
    points = np.concatenate([points, points[:300] + random.integers(-2, 3, (300, 55))])
    expected = {
        (later, earlier)
        for later, point in enumerate(points)
        for earlier in np.flatnonzero(np.linalg.norm(points[:later] - point, axis=1) < 25)
    }
    pairs = near_pairs(points.astype(np.uint8), 25, Progress())
    assert sorted(map(tuple, pairs.tolist())) == sorted(expected)


@pytest.mark.parametrize("same", [True, False])
def test_a_crowd_of_look_alikes_costs_few_comparisons(same):
    points = np.random.default_rng(0).integers(100, 102, (1000, 55), np.uint8)
    compared = []

    def better_of(pairs):
        compared.extend(pairs)
        return [max(pair) if same else None for pair in pairs]

    found = clusters(near_pairs(points, 25, Progress()), better_of, Progress())
    assert [(cluster[0], len(cluster)) for cluster in found] == [(999, 1000)] * same
    assert len(compared) <= 3 * len(points)


def test_clusters_are_not_chains():
    def better_of(pairs):
        return [min(pair) if abs(pair[0] - pair[1]) == 1 else None for pair in pairs]

    assert clusters(np.array([[2, 1], [1, 0]]), better_of, Progress()) == [[0, 1]]


def test_a_circle_of_better_versions_is_one_cluster():
    def better_of(pairs):
        return [{(1, 3): 3, (2, 3): 2, (1, 2): 1}[tuple(sorted(pair))] for pair in pairs]

    assert clusters(np.array([[1, 3], [2, 3]]), better_of, Progress()) == [[2, 3, 1]]
