"""What a descriptor is: one entry in the table that indexing and search both read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from cbir.measures.base import Array, Measure

T = TypeVar("T")


class WorkingImage:
    """A small upright sRGB picture, with the work that its descriptors share."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self._shared: dict[Callable[[WorkingImage], Any], Any] = {}

    def shared(self, compute: Callable[["WorkingImage"], T]) -> T:
        """`compute(self)`, done once however many descriptors ask."""
        if compute not in self._shared:
            self._shared[compute] = compute(self)
        return cast(T, self._shared[compute])


@dataclass(frozen=True)
class Shortlist:
    """The nearest rows of a search's first stage, nearest first.

    Files with the query's very bytes are not among them: those come first in any case.
    """

    query: Array
    vectors: Array
    distances: NDArray[np.float64]
    query_image: Callable[[], Image]
    thumbnail: Callable[[int], Image]  # of a row, by its position here


@dataclass(frozen=True)
class Rerank:
    """A second stage, too costly for every row."""

    shortlist: int
    distances: Callable[[Shortlist], NDArray[np.float64]]
    # A confirming rerank gives infinity to the rows it rejects, and nothing follows its shortlist.
    confirms: bool = False


@dataclass(frozen=True)
class Descriptor:
    name: str
    version: int  # raise it when `describe` changes: stored vectors are then made again
    dtype: type[np.generic]
    describe: Callable[[WorkingImage], Array]
    measures: Mapping[str, Callable[..., Measure]]  # the first is the default
    # Several examples (rows) and their weights, some negative, as one query.
    blend: Callable[[Array, Array], Array] | None = None
    rerank: Rerank | None = None
    windowed: bool = True  # whether `epsilon` narrows the search
