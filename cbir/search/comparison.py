"""Why two pictures match: the numbers behind a search."""

from contextlib import suppress
from sqlite3 import Connection

from cbir import methods
from cbir.errors import BadOption, Unavailable
from cbir.measures.histograms import TOTAL
from cbir.records import Explanation, Profile, Result
from cbir.search.examples import Example
from cbir.search.options import Options
from cbir.search.queries import Examples, Query


def profile(db: Connection, examples: Examples) -> Profile:
    return Profile((examples.histogram(db) / TOTAL).tolist(), examples.entropy(db))


def distances(
    db: Connection, examples: Examples, photo: Example, joint: str | None = None
) -> dict[str, dict[str, float]]:
    """Each method's distances before any rerank, which would depend on the other photos."""
    found: dict[str, dict[str, float]] = {}
    for method in methods.in_order():
        if len(examples.all) > 1 and not method.blend:
            continue
        with suppress(Unavailable):
            for named in method.measures:
                choice: Options = {"by": method.name, "measure": named.name}
                target = examples.target(db, {**choice, "joint": joint} if named.joint else choice)
                (distance,) = target.measure.distances(photo.vector(db, target.stored)[None])
                found.setdefault(method.name, {})[named.name] = float(distance)
    return found


def explain(
    db: Connection, query: Query, photo: Example, options: Options, result: Result
) -> Explanation:
    """`result` is the answer to the query: only there are a match's rank and its rerank known."""
    if not isinstance(query, Examples):
        raise BadOption("Only a search by picture can be explained. Leave out words and colors.")
    ranked = enumerate(result.matches, 1)
    rank, match = next((pair for pair in ranked if pair[1].id == photo.left_out), (None, None))
    return Explanation(
        by=result.by,
        measure=result.measure,
        rank=rank,
        match=match,
        query=profile(db, query),
        photo=profile(db, Examples([photo])),
        distances=distances(db, query, photo, options.get("joint")),
    )
