"""Guesses, from sketches alone, at how a library picture lies over the query."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cbir.descriptors.planes import TURNS, swaps_axes, turned
from cbir.descriptors.sketch import GRID, LENGTH, all_turns
from cbir.matching.parts import Sweep, locate
from cbir.measures.base import Array
from cbir.measures.dense import unit

WHOLE = np.array([0.0, 0, 1, 1])

SAME_LAYOUT = 0.95  # a cosine that resizing, compression and changes of tone stay above
# The correlation of edges that earns a check, by the row's place among the candidates. One of the
# first is nearly always the one, so they need less. Others seldom reach the last figure by chance.
_EDGES_NEEDED = {0: 0.45, 2: 0.56, 10: 0.68}
_HEAD_START = 0.4  # so much of that allowance also counts in the order of the checks
_TURNED_ROWS = 2  # how many rows are also tried cropped and turned at once; each costs seven more
_CAPTION_PULL = 0.4  # of a side; a caption's bar moves a box no further


class Placement(NamedTuple):
    row: int
    turn: int  # to apply to the row's picture first
    box: Array  # its left, top, right and bottom, where the query's are 0, 0, 1 and 1
    rough: bool  # whether the box may be off by more than a pixel or two


def whole_placements(query: Array, sketches: Array) -> Iterator[Placement]:
    """For the rows that show all that the query does, borders aside; the likeliest first."""
    layouts = sketches["layouts"].astype(np.float32).reshape(-1, query["layouts"].shape[-1])
    turnings = np.concatenate(all_turns(query["layouts"]))
    # Axes: the row; whole or inside its border; the same for the query; the turn.
    cosines = (layouts @ turnings.T).reshape(-1, 2, 2, len(TURNS)) / LENGTH**2
    rows = np.flatnonzero(cosines.max(axis=(1, 2, 3)) > SAME_LAYOUT)
    cosines = cosines[rows].reshape(len(rows), 4 * len(TURNS))
    # Grids tell apart what layouts cannot, such as screenshots of one program.
    unturned = np.stack([_unturned(query["grid"], turn) for turn in TURNS])
    grids = _centered(sketches["grid"][rows]) @ _centered(unturned).T
    whole = cosines[:, : len(TURNS)]
    whole[:] = np.where(whole > SAME_LAYOUT, 1 + grids, whole)
    # Lazily, since thousands of screenshots may come this far and only a few are checked.
    for index in np.argsort(-cosines.max(axis=1), kind="stable"):
        row = int(rows[index])
        row_bordered, bordered, turn = np.unravel_index(cosines[index].argmax(), (2, 2, len(TURNS)))
        box = query["inside"].astype(float) if bordered else WHOLE
        if row_bordered:
            box = _around(box, _turned_box(sketches["inside"][row], int(turn)))
        yield Placement(row, int(turn), box, rough=False)


def part_placements(query: Array, sketches: Array, sweeps: Sequence[Sweep]) -> Iterator[Placement]:
    """For the rows of which the query is a part, or which are a part of it; the likeliest first."""
    tries = [(row, 0) for row in range(len(sketches))]
    tries += [(row, turn) for row, _ in tries[:_TURNED_ROWS] for turn in TURNS[1:]]
    grids = np.stack([turned(sketches["grid"][row], turn) for row, turn in tries])
    shapes = np.array([sketches["shape"][row] ** (-1) ** swaps_axes(turn) for row, turn in tries])
    needed = np.interp(range(len(tries)), list(_EDGES_NEEDED), list(_EDGES_NEEDED.values()))
    guesses = []
    for sweep in sweeps:
        correlations, boxes = locate(query["grid"], grids, query["shape"] / shapes, sweep)
        margins = correlations - needed - sweep.luck
        scores = margins + (1 - _HEAD_START) * needed
        guesses += [(scores[i], *tries[i], boxes[i]) for i in np.flatnonzero(margins >= 0)]
    # The edges of a caption's bar can draw the best box away from the plain one.
    firsts = (box for _, row, turn, box in guesses if (row, turn) == (0, 0))
    if any(np.abs(box - WHOLE).max() < _CAPTION_PULL for box in firsts):
        yield Placement(0, 0, WHOLE, rough=False)
    for _, row, turn, box in sorted(guesses, key=lambda guess: -guess[0]):
        yield Placement(row, turn, _around(WHOLE, box), rough=True)


def _centered(grids: Array) -> Array:
    cells = grids.reshape(len(grids), GRID * GRID).astype(np.float32)
    return unit(cells - cells.mean(axis=1, keepdims=True))


def _unturned(grid: Array, turn: int) -> Array:
    return turned(grid.T, turn - 4) if swaps_axes(turn) else turned(grid, turn)


def _turned_box(box: Array, turn: int) -> Array:
    corners = box.astype(float).reshape(2, 2)
    corners = np.where([turn & 1, turn & 2], 1 - corners[::-1], corners)
    return (corners[:, ::-1] if swaps_axes(turn) else corners).ravel()


def _around(box: Array, inside: Array) -> Array:
    """The box of a picture whose part `inside` lies at `box`."""
    size = (box[2:] - box[:2]) / (inside[2:] - inside[:2])
    start = box[:2] - inside[:2] * size
    return np.concatenate([start, start + size])
