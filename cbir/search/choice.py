"""Which method and measure a search uses, and that method as one library has it."""

from sqlite3 import Connection
from typing import NamedTuple

from cbir import methods
from cbir.errors import BadOption, Unavailable
from cbir.methods import METHODS
from cbir.methods.base import Method, NamedMeasure
from cbir.search.options import Options, refuse
from cbir.store import vectors
from cbir.store.vectors import VectorSet


class StoredMethod(NamedTuple):
    method: Method  # with the library's own codebook or model
    vector_set: VectorSet | None  # None until it has described a photo

    @property
    def outdated(self) -> bool:
        """Whether an older cbir made the vectors. Raises `Unavailable` if a newer one did."""
        version = self.method.descriptor.version
        made_by = self.vector_set.version if self.vector_set else version
        if made_by > version:
            raise Unavailable("A newer cbir has described these photos. Upgrade cbir to go on.")
        return made_by < version


def stored(db: Connection, method: Method) -> StoredMethod:
    vector_set = vectors.active(db, method.name)
    return StoredMethod(method.using(vector_set and vector_set.model), vector_set)


def searchable(db: Connection, method: Method) -> StoredMethod:
    """Vectors of two versions are never compared."""
    found = stored(db, method)
    if found.outdated:
        raise Unavailable(
            f"An older cbir described these photos by {method.name}. Run `cbir index`."
        )
    return found


def with_newest_model(db: Connection, method: Method) -> StoredMethod:
    """For a query that a model must read. While one replaces another, only the new one is here."""
    coming = method.model and vectors.unfinished(db, method.name)
    return StoredMethod(method.using(coming.model), coming) if coming else searchable(db, method)


def choose(options: Options) -> tuple[Method, NamedMeasure]:
    """What a search by picture uses. Each of `by`, `measure` and `joint` can imply the others."""
    method = _method(options)
    name = options.get("measure") or method.measures[0].name
    measure = method.measure(name)
    if measure is None or measure not in method.measures:
        raise refuse(f"measure for {method.name}", name, [each.name for each in method.measures])
    if options.get("joint") == "parzen" and not measure.joint:
        raise BadOption("joint goes only with the measures of mutual information.")
    return method, measure


def _method(options: Options) -> Method:
    offered = methods.in_order()
    if by := options.get("by"):
        if by not in METHODS:
            raise refuse("method (by)", by, [method.name for method in offered])
        return METHODS[by]
    if measure := options.get("measure"):
        implied = {name: method for method in offered for name in method.implied_by}
        if measure not in implied:
            raise refuse("measure", measure, list(implied))
        return implied[measure]
    return next(each for each in offered if each.measures[0].joint or not options.get("joint"))
