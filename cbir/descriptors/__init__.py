"""Picture in, array out. A new descriptor is one module and one line of the table below."""

from collections.abc import Callable
from functools import lru_cache

from cbir.descriptors import pattern, subject
from cbir.descriptors.base import Descriptor
from cbir.descriptors.color import COLOR
from cbir.descriptors.copy import COPY
from cbir.descriptors.look import LOOK

DEFAULT_METHOD = "look"

# Each takes the codebook or model that the library has recorded for it, if any.
_TABLE: dict[str, Callable[[bytes | None], Descriptor]] = {
    "look": lambda _: LOOK,
    "color": lambda _: COLOR,
    "pattern": pattern.descriptor,
    "copy": lambda _: COPY,
    "subject": lambda model: subject.descriptor(model.decode() if model else None),
}

# The user turns these on, and a pass of their own makes them. All others are always made.
OPTIONAL = ("subject",)


@lru_cache(maxsize=16)
def load(name: str, model: bytes | None = None) -> Descriptor:
    return _TABLE[name](model)


# The measures of each descriptor, its default first.
METHODS = {name: tuple(load(name).measures) for name in _TABLE}
