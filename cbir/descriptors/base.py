"""What a descriptor is, and what it is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import numpy as np
from PIL.Image import Image

from cbir.measures.base import Array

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
class Descriptor:
    """It is sent to worker processes, so its functions are top-level ones or partials of those."""

    version: int  # raise it when `describe` changes: stored vectors are then made again
    dtype: type[np.generic]
    describe: Callable[[WorkingImage], Array]
