"""What a way of searching is made of."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from cbir.descriptors.base import Descriptor
from cbir.jobs import Progress
from cbir.measures.base import Array, Measure, Shortlist
from cbir.paths import AnyPath


@dataclass(frozen=True)
class Cut:
    """Which distances are good enough to show unasked. By default, all."""

    best: float = math.inf  # none is, unless the nearest is within this
    worst: float = math.inf  # none beyond this is
    spread: float = math.inf  # nor any that is so much further than the nearest

    def count(self, distances: NDArray[np.float64]) -> int:
        if not len(distances) or (nearest := distances.min()) > self.best:
            return 0
        return int(np.count_nonzero(distances <= min(self.worst, nearest + self.spread)))


@dataclass(frozen=True)
class NamedMeasure:
    """A measure as users choose it."""

    name: str
    label: str
    of: Callable[..., Measure]  # the measure for one query
    joint: bool = False  # whether `of` takes `parzen=True`
    strong: Cut = Cut()


@dataclass(frozen=True)
class Rerank:
    """A second stage, too costly for every row."""

    shortlist: int
    distances: Callable[[Shortlist], NDArray[np.float64]]


@dataclass(frozen=True)
class WordReader:
    """How a method takes words."""

    measure: NamedMeasure
    # A unit vector like the stored ones, and whether the text was too long to be read whole.
    read: Callable[[str], tuple[Array, bool]]
    example_weight: float  # of the pictures that come with words, beside the words' 1
    rerank: Rerank | None = None  # for words alone


class Model(Protocol):
    """A download that a method needs. The user turns such a method on."""

    def installed(self) -> bool:
        """Whether this machine can run it."""

    def is_ready(self, recorded: bytes) -> bool:
        """Whether the one that a library has recorded is on this machine, and can be run."""

    def fetch(self, folder: AnyPath | None, in_use: bytes | None, progress: Progress) -> bytes:
        """Download it, or take it from a folder, and return its name for the library to record."""


@dataclass(frozen=True, kw_only=True)
class Method:
    name: str
    label: str
    hint: str
    order: int
    descriptor: Descriptor
    measures: list[NamedMeasure]  # the first is the default
    implied_by: Sequence[str] = ()  # the measures that choose this method when none is named
    rerank: Rerank | None = None
    confirms: bool = False  # whether it lists only copies, which `cbir.search.copies` confirms
    windowed: bool = True  # whether `epsilon` narrows the search
    copies_lead: bool = False  # whether its page begins with the copies of the query

    # The queries that it takes besides one picture.
    blend: Callable[[Array, Array], Array] | None = None  # examples (rows) and their weights
    palette: NamedMeasure | None = None  # colors
    words: WordReader | None = None

    # A library records a codebook that it has learned, or the name of a model, with the vectors.
    model: Model | None = None
    learn: Callable[[Sequence[Image]], bytes] | None = None
    with_recorded: Callable[[bytes], "Method"] | None = None

    def using(self, recorded: bytes | None) -> "Method":
        """This method with a library's own codebook or model, if it has one."""
        return self.with_recorded(recorded) if recorded and self.with_recorded else self

    def can_describe(self, recorded: bytes | None) -> bool:
        return self.model is None or bool(recorded and self.model.is_ready(recorded))

    def measure(self, name: str) -> NamedMeasure | None:
        offered = (*self.measures, self.palette, self.words and self.words.measure)
        return next((measure for measure in offered if measure and measure.name == name), None)
