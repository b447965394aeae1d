"""Which rows a search may return: the entropy window and the filters, as a mask."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cbir.search.memory import Block

MOST_ENTROPY = 9.0  # bits, with all 512 colors in equal shares


@dataclass(frozen=True)
class Selection:
    low: float = 0.0
    high: float = MOST_ENTROPY
    folders: NDArray[np.bool_] | None = None  # by folder id; ids past its end are out
    earliest: int | None = None
    latest: int | None = None

    def mask(self, block: Block) -> NDArray[np.bool_] | None:
        """The block's rows that pass, or None if all do."""
        tests = [] if block.alive is None else [block.alive]
        if block.entropies[0] < self.low or block.entropies[-1] > self.high:
            tests += [block.entropies >= self.low, block.entropies <= self.high]
        if self.folders is not None:
            tests.append(self.folders.take(block.folders, mode="clip"))
        if self.earliest is not None:
            tests.append(block.taken >= self.earliest)
        if self.latest is not None:
            tests.append(block.taken <= self.latest)
        return np.logical_and.reduce(tests) if tests else None


def folder_table(ids: Sequence[int]) -> NDArray[np.bool_]:
    table = np.zeros(max(ids, default=0) + 2, bool)
    table[list(ids)] = True
    return table
