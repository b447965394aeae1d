"""The search: identical files by their digests, then the same picture by its pixels."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from sqlite3 import Connection

from cbir.duplicates import candidates, clustering, grouping
from cbir.duplicates.clustering import Pair
from cbir.duplicates.companions import CompanionFinder
from cbir.duplicates.comparing import Comparer
from cbir.duplicates.identity import SeenFiles
from cbir.jobs import Progress
from cbir.matching import strict
from cbir.matching.versions import best_first
from cbir.store import comparisons, photos
from cbir.store import duplicates as store
from cbir.store.database import Database
from cbir.store.duplicates import Member
from cbir.workers import Workers


def find(database: Database, progress: Progress) -> list[list[Member]]:
    """The files of each cluster, the best content first."""
    with database.reading() as db:
        pairs = candidates.pairs(db, progress)
    with database.writing() as db:
        comparisons.prune(db, strict.VERSION)
    with Workers(background=True) as workers:
        comparer = Comparer(database, workers, progress)
        similar = clustering.clusters(pairs, comparer.better_of, progress)
        with database.reading() as db:
            clusters = list(_with_files(db, similar, progress))
            wanted = list(_uncompared(db, clusters))
        progress.begin("Comparing the other versions", len(wanted))
        for _ in comparer.better_of(wanted):
            progress.advance()
    return clusters


def _with_files(
    db: Connection, similar: list[list[int]], progress: Progress
) -> Iterator[list[Member]]:
    contents = []
    for best, *others in similar:
        if found := photos.get(db, [best]):
            found += best_first(photos.get(db, others))
            contents.append([bytes.fromhex(photo.digest) for photo in found])
    clustered = {digest for digests in contents for digest in digests}
    contents += [[digest] for digest in store.repeated_digests(db) if digest not in clustered]
    if not contents:
        return
    companions = CompanionFinder(db, progress)
    progress.begin("Looking at the files", len(contents))
    for digests in contents:
        files = [
            file._replace(rank=rank)
            for rank, digest in enumerate(digests)
            for file in _without_links(store.with_digest(db, digest))
        ]
        yield companions.noted(files)
        progress.advance()


def _uncompared(db: Connection, clusters: list[list[Member]]) -> Iterator[Pair]:
    """A file that the best version does not cover may yet be the spare of another that stays."""
    grouper = grouping.Grouper(db)
    for members in clusters:
        if members and members[-1].rank > 1:
            yield from grouper.uncompared(members)


def _without_links(files: Iterable[Member]) -> Iterator[Member]:
    """Deleting a link frees nothing, and keeping one keeps nothing."""
    seen = SeenFiles()
    for file in files:
        # A file that is out of reach stays in its group. It is not exported.
        with suppress(OSError):
            status = os.lstat(file.path)
            if stat.S_ISLNK(status.st_mode) or not seen.add(status):
                continue
        yield file
