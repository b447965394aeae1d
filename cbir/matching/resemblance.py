"""The first stage: which sketches could be of the query's picture."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cbir.descriptors.sketch import LENGTH, all_turns, unpacked
from cbir.measures.base import Array, Measure, Rows
from cbir.measures.kernels import Packed, dots, in_whole_registers

ALIKE = 0.15  # layouts further apart than this say less than the colors do


class Resemblance(Measure):
    """Rows with the query's layout come first, and after them the rest by their colors.

    The layout survives turning and changes of tone, and the colors survive crops and captions.
    """

    gains_from_threads = True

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
        packed = rows.derived(_parts)
        layouts = _distances(self._layouts, packed.layouts)
        if len(packed.bordered):
            inner = _distances(self._layouts, packed.inner_layouts)
            layouts[packed.bordered] = np.minimum(layouts[packed.bordered], inner)
        colors = 1 - dots(self._colors, packed.colors).astype(np.float32) / LENGTH**2
        return np.where(layouts < ALIKE, layouts, ALIKE + (1 - ALIKE) * colors)


class _Parts(NamedTuple):
    """The parts of many sketches, laid out for matrix products."""

    layouts: Packed
    colors: Array
    bordered: Array  # the rows that have a border
    inner_layouts: Packed  # of those rows


def _parts(vectors: Array) -> _Parts:
    sketches = unpacked(vectors)
    whole, inner = in_whole_registers(sketches["layouts"].swapaxes(0, 1))
    bordered = np.flatnonzero((whole != inner).any(axis=1))
    colors = np.ascontiguousarray(sketches["colors"])
    # An empty matrix cannot be packed.
    return _Parts(
        Packed(whole), colors, bordered, Packed(inner[bordered if len(bordered) else [0]])
    )


def _distances(queries: Array, packed: Packed) -> NDArray[np.float32]:
    """1 − cos to the nearest of the queries. Rounding can take it a little below zero."""
    nearest = packed.dots(queries).max(axis=0)
    return np.asarray(1 - nearest.astype(np.float32) / LENGTH**2)
