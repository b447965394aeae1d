"""Why two pictures match: the numbers behind a search."""

from contextlib import suppress
from sqlite3 import Connection

from cbir import methods
from cbir.errors import Unavailable
from cbir.measures.histograms import TOTAL
from cbir.records import Profile
from cbir.search.choice import searchable
from cbir.search.examples import Example


def profile(db: Connection, example: Example) -> Profile:
    return Profile((example.histogram(db) / TOTAL).tolist(), example.entropy)


def distances(db: Connection, query: Example, photo: Example) -> dict[str, dict[str, float]]:
    """Each method's distances before any rerank, which would depend on the other photos."""
    found = {}
    for method in methods.in_order():
        with suppress(Unavailable):
            stored = searchable(db, method)
            own, other = query.vector(db, stored), photo.vector(db, stored)
            found[method.name] = {
                measure.name: float(measure.of(own).distances(other[None])[0])
                for measure in stored.method.measures
            }
    return found
