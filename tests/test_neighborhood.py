from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from cbir.measures.dense import quantize
from cbir.measures.neighborhood import Diffusion

DIFFUSION = Diffusion(stable=32, neighbors=4, temperature=0.1, persistence=0.9, influence=0.4)


def directions(count, seed=0, spread=1.0):
    """Rows around one direction. They are alike, but none is a copy of another."""
    return np.array(list(map(quantize, np.random.default_rng(seed).normal(1, spread, (count, 64)))))


def cosine(one, other):
    one, other = one.astype(float), other.astype(float)
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


def plain_distances(points):
    """The walk as a sum of powers of a dense matrix."""
    cosines = np.array([[cosine(one, other) for other in points] for one in points])
    nearest = [np.argsort(-row)[1:5] for row in cosines]
    links = np.zeros_like(cosines)
    for i, j in np.ndindex(links.shape):
        ends = int(j in nearest[i]) + int(i in nearest[j])
        links[i, j] = (0, 0.1, 1)[ends] * np.exp((cosines[i, j] - 1) / 0.1)
    step = 0.9 * links / np.sqrt(np.outer(links.sum(axis=1), links.sum(axis=1)))
    visits = sum(np.linalg.matrix_power(step, length) for length in range(1, 21))[0, 1:]
    return 1 - cosines[0, 1:] * (visits / visits.max()) ** 0.4


@pytest.mark.parametrize("count", [1, 2, 5, 40])
def test_distances_match_the_plain_method(count):
    points = directions(count + 1)
    distances = DIFFUSION.distances(points[0], points[1:])
    np.testing.assert_allclose(distances, plain_distances(points), atol=1e-4)


def test_a_single_row_keeps_its_angle():
    query, row = directions(2)
    assert DIFFUSION.distances(query, row[None]) == pytest.approx(1 - cosine(query, row), abs=1e-4)


def test_a_chain_from_the_query_overtakes_a_nearer_crowd():
    axes = np.eye(64)
    chain = [np.cos(angle) * axes[0] + np.sin(angle) * axes[1] for angle in (0, 0.4, 0.8, 1.2)]
    crowd = [0.45 * axes[0] + 0.85 * axes[2] + 0.27 * axes[3 + each] for each in range(8)]
    query, *rows = map(quantize, chain + crowd)
    assert cosine(query, rows[2]) < cosine(query, rows[3])
    distances = replace(DIFFUSION, neighbors=2).distances(query, np.array(rows))
    assert distances[:3].max() < distances[3:].min()


def test_copies_come_first_and_an_equal_row_is_at_zero():
    query, *others = directions(30, spread=0.5)
    turned = np.concatenate([query[:32], -query[32:]])
    turned[0] //= 2
    distances = DIFFUSION.distances(query, np.array([*others, turned, query]))
    assert distances[-1] == 0
    assert 0 < distances[-2] < 0.05 < distances[:-2].min()


@pytest.mark.parametrize("repeated", [0, 7], ids=["of the query", "of a row"])
def test_a_hundred_copies_leave_the_other_rows_where_they_were(repeated):
    points = directions(30)
    alone = DIFFUSION.distances(points[0], points[1:])
    crowded = DIFFUSION.distances(points[0], np.vstack([points[1:], [points[repeated]] * 100]))
    np.testing.assert_allclose(crowded[:29], alone, atol=1e-4)
    np.testing.assert_allclose(crowded[29:], alone[repeated - 1] if repeated else 0, atol=1e-4)


def test_rows_that_all_equal_the_query_are_at_zero():
    points = directions(1).repeat(50, axis=0)
    assert not DIFFUSION.distances(points[0], points[1:]).any()


@settings(derandomize=True, max_examples=60, deadline=None)
@given(arrays(np.int8, st.tuples(st.integers(2, 12), st.just(40))))
def test_any_rows_get_distances_from_0_to_1(points):
    with np.errstate(divide="raise", invalid="raise"):
        distances = DIFFUSION.distances(points[0], points[1:])
    assert distances.shape == (len(points) - 1,)
    assert ((distances >= 0) & (distances <= 1)).all()
