"""The ways of searching. Indexing, search, the commands and the pages all read this one table."""

from cbir.methods.base import Method
from cbir.methods.color import COLOR
from cbir.methods.copy import COPY
from cbir.methods.look import LOOK
from cbir.methods.pattern import PATTERN
from cbir.methods.subject import SUBJECT

__all__ = ["COLOR", "COPY", "METHODS", "SUBJECT", "built_in", "in_order"]

METHODS = {method.name: method for method in (LOOK, COLOR, PATTERN, COPY, SUBJECT)}


def in_order() -> list[Method]:
    """As they are offered, the default first."""
    return sorted(METHODS.values(), key=lambda method: method.order)


def built_in() -> list[Method]:
    """Those that need no download, and therefore describe every photo as it is read."""
    return [method for method in in_order() if method.model is None]
