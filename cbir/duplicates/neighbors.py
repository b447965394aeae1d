"""Near neighbors among a million points, in near-linear time, by random projection trees."""

import numpy as np

from cbir.jobs import Progress
from cbir.measures.base import Array

TREES = 8  # one tree parts up to a third of the near pairs; all of them part almost none
_NEIGHBORS = 4
_LEAF = 32
_AT_ONCE = 8192  # points, so that the temporary arrays stay small


def near_pairs(points: Array, radius: float, progress: Progress) -> Array:
    """Rows (i, j) with j < i: for each uint8 point, its nearest few earlier ones within `radius`.

    Looking only backwards links a cluster of any size into one piece, with few pairs.
    """
    if len(points) < 2:
        return np.empty((0, 2), np.intp)
    random = np.random.default_rng(0)
    nearest = np.full((len(points), _NEIGHBORS), -1, np.int32)
    squares = np.full(nearest.shape, radius**2, np.float32)
    for _ in range(TREES):
        leaves = _leaves(points, random, progress)
        for start in range(0, len(leaves), _AT_ONCE // _LEAF):
            _improve(nearest, squares, points, leaves[start : start + _AT_ONCE // _LEAF])
            progress.check()
        progress.advance()
    later, slots = np.nonzero(nearest >= 0)
    return np.stack([later, nearest[later, slots]], axis=1)


def _leaves(points: Array, random: np.random.Generator, progress: Progress) -> Array:
    """Halve the points at the median of one direction after another; −1 pads the leaves."""
    depth = ((len(points) - 1) // _LEAF).bit_length()
    leaf = -(-len(points) >> depth)
    directions = random.standard_normal((depth, points.shape[1]), np.float32)
    heights = np.full((depth, leaf << depth), np.inf, np.float32)
    for start in range(0, len(points), _AT_ONCE):
        part = points[start : start + _AT_ONCE]
        heights[:, start : start + len(part)] = directions @ part.T.astype(np.float32)
    # Shuffled, so that equal points part differently in each tree.
    order: Array = random.permutation(leaf << depth)
    for level in range(depth):
        nodes = order.reshape(1 << level, -1)
        halves = np.argpartition(heights[level][nodes], nodes.shape[1] // 2, axis=1)
        order = np.take_along_axis(nodes, halves, axis=1)
        progress.check()
    return np.where(order < len(points), order, -1).reshape(-1, leaf)


def _improve(nearest: Array, squares: Array, points: Array, leaves: Array) -> None:
    """Give each point the nearest among its neighbors so far and the points of its leaf."""
    members = points[leaves].astype(np.float32)  # whole numbers, so the sums below are exact
    lengths = np.einsum("lmk,lmk->lm", members, members)
    apart = lengths[:, :, None] + lengths[:, None, :] - 2 * (members @ members.mT)
    others = leaves[:, None, :]
    apart[(others >= leaves[:, :, None]) | (others < 0)] = np.inf
    leaf, member = np.nonzero(apart.min(axis=2) < squares[leaves, -1])
    rows, others, apart = leaves[leaf, member], leaves[leaf], apart[leaf, member]
    apart[(others[:, :, None] == nearest[rows, None, :]).any(axis=2)] = np.inf
    others, apart = np.hstack([nearest[rows], others]), np.hstack([squares[rows], apart])
    best = np.argsort(apart, axis=1, kind="stable")[:, :_NEIGHBORS]
    nearest[rows] = np.take_along_axis(others, best, axis=1)
    squares[rows] = np.take_along_axis(apart, best, axis=1)
