"""The strict comparison of pairs of files: in worker processes, and remembered by the library."""

from collections.abc import Iterator
from contextlib import suppress
from sqlite3 import Connection
from typing import NamedTuple, Self

from cbir import images
from cbir.duplicates.clustering import Pair
from cbir.errors import BadPicture
from cbir.indexing.pipeline import in_batches
from cbir.jobs import Progress
from cbir.matching import strict
from cbir.matching.difference import matching_turn
from cbir.matching.versions import Comparison
from cbir.store import comparisons, photos
from cbir.store.database import Database
from cbir.workers import Workers


class Content(NamedTuple):
    """Some bytes, and the files that should hold them."""

    digest: bytes
    paths: list[str]
    file_size: int
    size: tuple[int, int]
    thumbnail: bytes

    @classmethod
    def of(cls, db: Connection, id: int) -> Self | None:
        """None if the photo has left the library."""
        for photo in photos.get(db, [id]):
            digest, size = bytes.fromhex(photo.digest), (photo.width, photo.height)
            paths = photos.paths(db, photos.with_digest(db, digest))
            return cls(digest, paths, photo.size, size, photos.thumbnail(db, id) or b"")
        return None

    def version(self) -> strict.Version:
        for path in self.paths:
            with suppress(OSError):
                if images.digest(data := images.read(path)) == self.digest:
                    return strict.Version(data, self.size)
        raise BadPicture("This file is gone or has changed. Index its folder again.")


def turn_between(first: Content, second: Content) -> int | None:
    """None if even their thumbnails differ."""
    return matching_turn(*(images.open_thumbnail(one.thumbnail) for one in (first, second)))


def compare(first: Content, second: Content) -> Comparison | None:
    """Runs in a worker. Raises `BadPicture` if either is not on disk as it was indexed."""
    turn = turn_between(first, second)
    return None if turn is None else strict.compare(first.version(), second.version(), turn)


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
        # Between equals, the larger file may hold metadata that we do not read.
        better = (
            found
            and pair[
                (found.first, first.file_size, first.digest)
                < (found.second, second.file_size, second.digest)
            ]
        )
        return _Outcome(better, None if key in known else (*key, found))


class _Outcome(NamedTuple):
    better: int | None
    fresh: tuple[bytes, bytes, Comparison | None] | None = None
