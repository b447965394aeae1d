"""What a measure is, and the rows that it is given."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
T = TypeVar("T")


@dataclass
class Layout:
    value: Any  # an array, or anything else with `nbytes`, or a tuple of those
    used: float = 0

    @property
    def nbytes(self) -> int:
        parts = self.value if isinstance(self.value, tuple) else [self.value]
        return sum(part.nbytes for part in parts)


class Rows:
    """Descriptors, one a row, with the layouts that measures have derived from them."""

    def __init__(self, vectors: Array, grown: Callable[[], None] = lambda: None) -> None:
        """Whoever keeps the rows is told through `grown` of each layout, and may drop any."""
        self.vectors, self.grown = vectors, grown
        self.layouts: dict[Callable[[Array], Any], Layout] = {}

    def derived(self, derive: Callable[[Array], T]) -> T:
        """`derive(vectors)`, computed once."""
        known = self.layouts.get(derive)
        layout = self.layouts[derive] = known or Layout(derive(self.vectors))
        layout.used = time.perf_counter()
        if not known:
            self.grown()
        return cast(T, layout.value)


@dataclass(frozen=True)
class Shortlist:
    """The nearest rows of a search's first stage, nearest first.

    Files with the query's very bytes are not among them: those come first in any case.
    """

    query: Array
    vectors: Array
    distances: NDArray[np.float64]


class Measure(ABC):
    """The distance from one query to any row; smaller is nearer."""

    # Whether `bounds` spends its time in a few long native calls. Many short ones run slower on two
    # threads, which keep handing each other the interpreter's lock.
    gains_from_threads = False

    def __init__(self, query: Array) -> None:
        self.query = query

    @abstractmethod
    def distances(self, vectors: Array) -> NDArray[np.float64]:
        """The exact distance to each row, which must not depend on the other rows."""

    def bounds(self, rows: Rows) -> NDArray[np.floating]:
        """A cheap value for each row that is never above its distance (give or take 1e-5).

        Only rows whose bound is low enough have their distance computed.
        """
        return self.distances(rows.vectors)
