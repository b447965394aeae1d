"""Indexing: walk, compare with what is stored, describe, commit."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from cbir.indexing import editions, roots, subject_pass
from cbir.indexing.scan import Scan
from cbir.jobs import Progress
from cbir.paths import AnyPath
from cbir.records import IndexReport
from cbir.store import folders
from cbir.store.database import Database
from cbir.workers import Workers


def index(
    database: Database, paths: Sequence[AnyPath], subject: bool | AnyPath, progress: Progress
) -> IndexReport:
    if subject:
        subject_pass.require_extra()
    chosen = roots.add(database, paths)
    with _sole_indexer(database, progress) as workers:
        with database.reading() as db:
            tops = tuple(chosen) or folders.scope(db).roots
        standard = editions.standard(database)
        report = Scan(database, workers, standard, progress).run(tops)
        roots.tidy(database)
        for edition in standard:
            editions.fill(database, workers, edition, progress)
        subject_pass.run(database, subject, progress)
    return report


def train(database: Database, progress: Progress) -> None:
    with _sole_indexer(database, progress) as workers:
        editions.retrain(database, workers, progress)


@contextmanager
def _sole_indexer(database: Database, progress: Progress) -> Iterator[Workers]:
    """Wait for any other run on this library, in any process, and lend the workers."""
    with (
        database.lock("scan", lambda: progress.begin("Waiting for another indexing run")),
        Workers(background=True) as workers,
    ):
        yield workers
