"""The search: identical files by their digests, then the same picture by its pixels."""

import os
import stat
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from sqlite3 import Connection

from cbir.duplicates import candidates, comparison
from cbir.duplicates.comparison import Original, Verdict
from cbir.duplicates.tournament import Pair, Tournament
from cbir.errors import BadPicture
from cbir.jobs import Progress
from cbir.store import duplicates as store
from cbir.store import photos
from cbir.store.database import Database
from cbir.store.duplicates import File, Picture
from cbir.workers import Workers

_COMMIT_EVERY = 32  # comparisons


def find(database: Database, progress: Progress) -> list[Picture]:
    with database.reading() as db:
        pairs = candidates.pairs(db, progress)
    with database.writing() as db:
        store.prune_comparisons(db, comparison.VERSION)
    # The workers close first, which releases the threads that wait for them.
    with ThreadPoolExecutor() as threads, Workers(background=True) as workers:
        referee = _Referee(database, threads, workers, progress)
        families = Tournament(referee.winners).families(pairs, progress)
    with database.reading() as db:
        return list(_pictures(db, families, progress))


class _Referee:
    """Decides pairs of photos, by what the library remembers or else by their files."""

    def __init__(
        self, database: Database, threads: ThreadPoolExecutor, workers: Workers, progress: Progress
    ) -> None:
        self._database, self._progress = database, progress
        self._threads, self._workers = threads, workers

    def winners(self, pairs: list[Pair]) -> Iterator[int | None]:
        """The better photo of each pair, or None unless the two are known to be one picture."""
        for start in range(0, len(pairs), _COMMIT_EVERY):
            with self._database.reading() as db:
                batch = [_originals(db, pair) for pair in pairs[start : start + _COMMIT_EVERY]]
                verdicts = [
                    store.comparison(db, *_key(both)) if both else Verdict.DIFFERENT
                    for both in batch
                ]
            fresh = self._compare({i: batch[i] for i, old in enumerate(verdicts) if old is None})
            if fresh:
                with self._database.writing() as db:
                    store.add_comparisons(db, [(*_key(batch[i]), new) for i, new in fresh.items()])
            for index, both in enumerate(batch):
                verdict = fresh.get(index, verdicts[index])
                yield comparison.better(Verdict(verdict), *both).photo.id if verdict else None
            self._progress.check()

    def _compare(self, pairs: dict[int, list[Original]]) -> dict[int, Verdict]:
        """A pair that cannot be read now gets no verdict, and is tried again next time."""
        calls = {
            index: self._threads.submit(self._workers.call, comparison.compare, *both)
            for index, both in pairs.items()
        }
        while wait(calls.values(), timeout=0.1).not_done:
            self._progress.check()
        verdicts = {}
        for index, call in calls.items():
            with suppress(OSError, BadPicture):
                verdicts[index] = call.result()
        return verdicts


def _originals(db: Connection, pair: Pair) -> list[Original]:
    """Both photos, the one with more pixels first; or none, if one has left the library."""
    both = [
        Original(photo, store.files(db, bytes.fromhex(photo.digest)), thumbnail)
        for photo in photos.get(db, pair)
        if (thumbnail := photos.thumbnail(db, photo.id))
    ]
    both.sort(key=lambda original: (-original.pixels, original.photo.digest))
    return both if len(both) == 2 else []


def _key(both: list[Original]) -> tuple[bytes, bytes]:
    first, second = (bytes.fromhex(original.photo.digest) for original in both)
    return first, second


def _pictures(db: Connection, families: list[list[int]], progress: Progress) -> Iterator[Picture]:
    repeated = set(store.repeated_digests(db))
    progress.begin("Looking at the files", len(families) + len(repeated))
    for family in families:
        members = {photo.id: bytes.fromhex(photo.digest) for photo in photos.get(db, family)}
        if family[0] in members:
            yield _picture(db, members.values())
            progress.advance(len(repeated.intersection(members.values())))
            repeated.difference_update(members.values())
        progress.advance()
    for digest in sorted(repeated):
        yield _picture(db, [digest])
        progress.advance()


def _picture(db: Connection, digests: Iterable[bytes]) -> Picture:
    return [
        (file.id, rank, digest)
        for rank, digest in enumerate(digests)
        for file in _without_links(store.files(db, digest))
    ]


def _without_links(files: list[File]) -> Iterator[File]:
    """Deleting a link frees nothing, and keeping one keeps nothing."""
    seen = set()
    for file in files:
        # A file that is out of reach stays in its group. It is not exported.
        with suppress(OSError):
            status = os.lstat(file.path)
            identity = status.st_dev, status.st_ino or file.path  # some drives number nothing
            if stat.S_ISLNK(status.st_mode) or identity in seen:
                continue
            seen.add(identity)
        yield file
