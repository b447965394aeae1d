"""The strict comparison of pairs of files: in worker processes, and remembered by the library."""

from collections.abc import Iterator
from typing import NamedTuple

from cbir.duplicates.clustering import Pair
from cbir.errors import BadPicture
from cbir.indexing.pipeline import in_batches
from cbir.jobs import Progress
from cbir.matching.versions import Comparison
from cbir.search.contents import Content, compare, second_is_better
from cbir.store import comparisons
from cbir.store.database import Database
from cbir.workers import Workers


class Comparer:
    """Compares pairs of photos, by what the library remembers or else by their files."""

    def __init__(self, database: Database, workers: Workers, progress: Progress) -> None:
        self._database, self._workers, self._progress = database, workers, progress

    def better_of(self, pairs: list[Pair]) -> Iterator[int | None]:
        """The better photo of each pair, or None unless the two are known to be one picture."""
        threads = self._workers.count
        # The caller counts the steps, since it also passes over pairs.
        for batch in in_batches(self._compare, pairs, threads, self._progress, steps=lambda _: 0):
            if fresh := [outcome.fresh for _, outcome in batch if outcome.fresh]:
                with self._database.writing() as db:
                    comparisons.add(db, fresh)
            yield from (outcome.better for _, outcome in batch)

    def _compare(self, pair: Pair) -> "_Outcome":
        with self._database.reading() as db:
            first, second = (Content.of(db, id) for id in pair)
            if not (first and second):
                return _Outcome(None)
            key = first.digest, second.digest
            known = comparisons.among(db, key)
        try:
            found = known[key] if key in known else self._workers.call(compare, first, second)
        except BadPicture:  # nothing is remembered, so the next search tries again
            return _Outcome(None)
        better = found and pair[second_is_better(found, first, second)]
        return _Outcome(better, None if key in known else (*key, found))


class _Outcome(NamedTuple):
    better: int | None
    fresh: tuple[bytes, bytes, Comparison | None] | None = None
