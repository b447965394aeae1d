"""The first stage: which sketches could be of the query's picture."""

import numkong
import numpy as np
from numpy.typing import NDArray

from cbir.descriptors.sketch import LENGTH, all_turns, unpacked
from cbir.measures.base import Array, Measure, Rows
from cbir.measures.dense import dots, in_whole_registers

ALIKE = 0.15  # layouts further apart than this say less than the colors do


class Resemblance(Measure):
    """Rows with the query's layout come first, and after them the rest by their colors.

    The layout survives turning and changes of tone, and the colors survive crops and captions.
    """

    def __init__(self, query: Array) -> None:
        super().__init__(query)
        sketch = unpacked(query)
        whole, inner = sketch["layouts"]
        distinct = whole[None] if np.array_equal(whole, inner) else sketch["layouts"]
        self._layouts = in_whole_registers(np.concatenate(all_turns(distinct)))
        self._colors = sketch["colors"]

    def distances(self, vectors: Array) -> NDArray[np.float64]:
        return self.bounds(Rows(vectors)).astype(np.float64)

    def bounds(self, rows: Rows) -> NDArray[np.float32]:
        if not len(rows.vectors):
            return np.empty(0, np.float32)
        packed = rows.derived(_Packed)
        layouts = _distances(self._layouts, packed.layouts)
        if len(packed.bordered):
            inner = _distances(self._layouts, packed.inner_layouts)
            layouts[packed.bordered] = np.minimum(layouts[packed.bordered], inner)
        colors = 1 - dots(self._colors, packed.colors).astype(np.float32) / LENGTH**2
        return np.where(layouts < ALIKE, layouts, ALIKE + (1 - ALIKE) * colors)


class _Packed:
    """The parts of many sketches, laid out for numkong's matrix product."""

    def __init__(self, vectors: Array) -> None:
        sketches = unpacked(vectors)
        whole, inner = sketches["layouts"].swapaxes(0, 1)
        self.layouts = numkong.dots_pack(in_whole_registers(whole))
        self.colors = np.ascontiguousarray(sketches["colors"])
        self.bordered = np.flatnonzero((whole != inner).any(axis=1))
        if len(self.bordered):
            self.inner_layouts = numkong.dots_pack(in_whole_registers(inner[self.bordered]))


def _distances(queries: Array, packed: numkong.PackedMatrix) -> NDArray[np.float32]:
    """1 − cos to the nearest of the queries. Rounding can take it a little below zero."""
    nearest = np.asarray(numkong.dots_packed(queries, packed)).max(axis=0)
    return np.asarray(1 - nearest.astype(np.float32) / LENGTH**2)
