"""Why two pictures match: the numbers behind a search."""

from sqlite3 import Connection

from cbir import descriptors
from cbir.descriptors.color import COLOR
from cbir.errors import Unavailable
from cbir.measures.histograms import TOTAL
from cbir.records import Profile
from cbir.search.engine import method
from cbir.search.examples import Example


def profile(db: Connection, example: Example) -> Profile:
    histogram = example.vector(db, *method(db, COLOR.name))
    return Profile((histogram / TOTAL).tolist(), example.entropy)


def distances(db: Connection, query: Example, photo: Example) -> dict[str, dict[str, float]]:
    """Each method's distances before any rerank, which would depend on the other photos."""
    found = {}
    for by in descriptors.METHODS:
        try:
            descriptor, edition = method(db, by)
            own, other = (example.vector(db, descriptor, edition) for example in (query, photo))
        except Unavailable:
            continue
        found[by] = {
            name: float(measure(own).distances(other[None])[0])
            for name, measure in descriptor.measures.items()
        }
    return found
