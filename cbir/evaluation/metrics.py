"""Retrieval metrics of one query.

`hits` says of each match, nearest first, whether it is a right answer. A right answer that is not
among the matches counts as never found.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def average_precision(hits: NDArray[np.bool_], answers: int) -> float:
    """The precision at the rank of each of the right `answers`, averaged."""
    ranks = np.flatnonzero(hits) + 1
    return float((np.arange(1, len(ranks) + 1) / ranks).sum() / answers)


def found_within(hits: NDArray[np.bool_], ranks: Sequence[int]) -> NDArray[np.intp]:
    """The right answers at rank ≤ l, for each l.

    Over the number of answers this is the recall RC(l), and over l the precision PR(l)
    (Hou, Fan and Li, equations 11 and 12, which misprint ≤ as <).
    """
    return np.searchsorted(np.flatnonzero(hits), ranks)
