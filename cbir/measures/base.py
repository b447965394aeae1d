"""What a measure is, and the rows that it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
T = TypeVar("T")


class Rows:
    """Descriptors, one a row, with the layouts that measures have derived from them."""

    def __init__(self, vectors: Array) -> None:
        self.vectors = vectors
        self._layouts: dict[Callable[[Array], Any], Any] = {}

    def derived(self, layout: Callable[[Array], T]) -> T:
        """`layout(vectors)`, computed once."""
        if layout not in self._layouts:
            self._layouts[layout] = layout(self.vectors)
        return cast(T, self._layouts[layout])


class Measure(ABC):
    """The distance from one query to any row; smaller is nearer."""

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
