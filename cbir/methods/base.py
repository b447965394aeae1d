"""What a way of searching is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from cbir.descriptors.base import Descriptor
from cbir.measures.base import Array, Measure, Shortlist
from cbir.paths import AnyPath


@dataclass(frozen=True)
class NamedMeasure:
    """A measure as users choose it, with the scale on which its distances are shown."""

    name: str
    label: str
    of: Callable[..., Measure]  # the measure for one query
    farthest: float = 1  # the distance that is shown as 0% alike
    bits: Literal["apart", "shared"] | None = None  # for a measure with no natural end
    joint: bool = False  # whether `of` takes `parzen=True`


@dataclass(frozen=True)
class Rerank:
    """A second stage, too costly for every row."""

    shortlist: int
    distances: Callable[[Shortlist], NDArray[np.float64]]
    # A confirming rerank gives infinity to the rows it rejects, and nothing follows its shortlist.
    confirms: bool = False


class Model(Protocol):
    """A download that a method needs. The user turns such a method on."""

    def installed(self) -> bool:
        """Whether this machine can run it."""

    def fetch(self, folder: AnyPath | None, in_use: bytes | None) -> bytes:
        """Get it, or check the one in a folder, and return its name for the library to record."""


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
    windowed: bool = True  # whether `epsilon` narrows the search
    copies_lead: bool = False  # whether its page begins with the copies of the query

    # The queries that it takes besides one picture.
    blend: Callable[[Array, Array], Array] | None = None  # examples (rows) and their weights
    palette: NamedMeasure | None = None  # colors

    # A library records a codebook that it has learned, or the name of a model, with the vectors.
    model: Model | None = None
    learn: Callable[[Sequence[Image]], bytes] | None = None
    with_recorded: Callable[[bytes], "Method"] | None = None

    def using(self, recorded: bytes | None) -> "Method":
        """This method with a library's own codebook or model, if it has one."""
        return self.with_recorded(recorded) if recorded and self.with_recorded else self

    def measure(self, name: str) -> NamedMeasure | None:
        offered = (*self.measures, self.palette)
        return next((measure for measure in offered if measure and measure.name == name), None)
