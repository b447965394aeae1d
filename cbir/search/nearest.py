"""The one search loop: bound every row, then measure only the rows that could still be nearest."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cbir.measures.base import Array, Measure
from cbir.search.memory import Block
from cbir.search.selection import Selection

_SLACK = 1e-5  # bounds are in single precision
_FAR = 1e30  # beyond any distance
_FILTERED_OUT = np.float32(10 * _FAR)
_FEW_ROWS = 64  # measuring these outright is quicker than bounding their block
_WORTH_A_THREAD = 50_000  # rows; fewer are bounded about as soon as a thread wakes
_SAMPLE_STEP = 32
_MEASURED_AT_ONCE = 2**18  # bytes of rows; their temporary arrays stay in the cache
_DECIMALS = 10  # equal rows must tie, whatever order a matrix product added them up in

_helper = ThreadPoolExecutor(1, "cbir-search")


@dataclass(frozen=True)
class Ranking:
    """Nearest first; of equally near photos, the one indexed first."""

    ids: NDArray[np.int64]
    distances: NDArray[np.float64]
    positions: NDArray[np.intp]  # among the rows of all blocks

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, which: slice | Array) -> "Ranking":
        return Ranking(self.ids[which], self.distances[which], self.positions[which])

    def among(self, ids: list[int]) -> NDArray[np.bool_]:
        return np.isin(self.ids, ids, kind="sort")  # the default first fills a table of all ids

    def without(self, ids: list[int]) -> "Ranking":
        return self[~self.among(ids)] if ids else self

    def __add__(self, other: "Ranking") -> "Ranking":
        return Ranking(
            np.concatenate([self.ids, other.ids]),
            np.concatenate([self.distances, other.distances]),
            np.concatenate([self.positions, other.positions]),
        )


NOTHING = Ranking(np.empty(0, np.int64), np.empty(0), np.empty(0, np.intp))


class Nearest(NamedTuple):
    ranking: Ranking
    compared: int  # the rows that were selected
    vectors: Callable[[Array], Array]  # at some of the ranking's positions


def nearest(
    blocks: list[Block], measure: Measure, selection: Selection, count: int, within: float = _FAR
) -> Nearest:
    """The same rows, in the same order, as measuring and sorting all selected ones would give."""
    candidates = _Candidates(blocks, selection)
    return Nearest(candidates.ranking(measure, count, within), len(candidates), candidates.vectors)


class _Candidates:
    """The selected rows of some blocks, numbered straight through."""

    def __init__(self, blocks: list[Block], selection: Selection) -> None:
        self._blocks = blocks
        self._masks = [selection.mask(block) for block in blocks]
        self._starts = np.cumsum([0, *map(len, blocks)])
        self._counts = [
            len(block) if mask is None else int(np.count_nonzero(mask))
            for block, mask in zip(blocks, self._masks, strict=True)
        ]

    def __len__(self) -> int:
        return sum(self._counts)

    def ranking(self, measure: Measure, count: int, within: float) -> Ranking:
        bounds = self._bounds(measure, count)
        sample = np.sort(bounds[::_SAMPLE_STEP])
        best, limit = NOTHING, min(within, _FAR)
        measured_to, batch = -np.inf, 3 * count // 2 + 2 * _SAMPLE_STEP
        while measured_to < limit + _SLACK:
            # The sample tells which bound lets in about a batch of rows.
            rank = batch // _SAMPLE_STEP
            ceiling = min(limit + _SLACK, float(sample[rank]) if rank < len(sample) else _FAR)
            positions = np.flatnonzero(bounds <= ceiling)
            best += self._measure(measure, positions[bounds[positions] > measured_to])
            best = best[best.distances <= limit]
            best = best[np.lexsort((best.ids, best.distances))[:count]]
            if len(best) == count:
                limit = float(best.distances[-1])
            measured_to, batch = ceiling, batch * 8
        return best

    def vectors(self, positions: Array) -> Array:
        order = np.argsort(positions)
        return self._gather(positions[order])[1][np.argsort(order)]

    def _bounds(self, measure: Measure, count: int) -> NDArray[np.float32]:
        bounds = np.empty(self._starts[-1], np.float32)

        def bound(index: int) -> None:
            part = bounds[self._starts[index] : self._starts[index + 1]]
            measure_all = self._counts[index] <= _FEW_ROWS or count >= len(self)
            part[:] = -_FAR if measure_all else measure.bounds(self._blocks[index].rows)
            if (mask := self._masks[index]) is not None:
                part += ~mask * _FILTERED_OUT  # assigning through a mask is five times slower

        helped = measure.gains_from_threads and len(bounds) > _WORTH_A_THREAD
        _for_each(bound, len(self._blocks), helped)
        return bounds

    def _measure(self, measure: Measure, positions: Array) -> Ranking:
        if not len(positions):
            return NOTHING
        ids, distances = np.empty(len(positions), np.int64), np.empty(len(positions))
        at_once = _MEASURED_AT_ONCE // self._blocks[0].rows.vectors[0].nbytes
        for start in range(0, len(positions), at_once):
            part = slice(start, start + at_once)
            ids[part], vectors = self._gather(positions[part])
            distances[part] = measure.distances(vectors)
        return Ranking(ids, distances.round(_DECIMALS) + 0.0, positions)  # + 0.0: no −0

    def _gather(self, positions: Array) -> tuple[Array, Array]:
        """The ids and vectors at some positions, which are in order."""
        cuts = np.searchsorted(positions, self._starts).tolist()
        picks = [
            (block, positions[first:last] - start)
            for block, start, first, last in zip(
                self._blocks, self._starts, cuts, cuts[1:], strict=False
            )
            if first < last
        ]
        return (
            np.concatenate([block.ids[rows] for block, rows in picks]),
            np.concatenate([block.rows.vectors.take(rows, axis=0) for block, rows in picks]),
        )


def _for_each(work: Callable[[int], None], count: int, helped: bool) -> None:
    """`work(0)`, `work(1)` and so on. A second thread takes some, if it is free in time."""
    waiting = iter(range(count))

    def take_turns() -> None:
        for number in waiting:
            work(number)

    helping = None
    with suppress(RuntimeError):  # Python is shutting down, or may start no more threads
        helping = _helper.submit(take_turns) if helped else None
    take_turns()
    if helping and not helping.cancel():
        helping.result()
