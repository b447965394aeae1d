"""A run of indexing or of training, from its first step to its last."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from cbir.indexing import forgetting, roots, vector_sets
from cbir.indexing.backfill import backfill
from cbir.indexing.facts import ReadFacts
from cbir.indexing.reader import Reader
from cbir.indexing.rereading import ReadPictures
from cbir.indexing.scan import Scan
from cbir.jobs import Progress
from cbir.methods import SUBJECT
from cbir.paths import AnyPath
from cbir.records import IndexReport
from cbir.store import folders, skipped
from cbir.store.database import Database
from cbir.workers import Workers


def index(
    database: Database, paths: Sequence[AnyPath], subject: bool | AnyPath, progress: Progress
) -> IndexReport:
    chosen = roots.add(database, paths)
    with _sole_indexer(database, progress) as workers:
        with database.reading() as db:
            tops = tuple(chosen) or folders.scope(db).roots
        reader = Reader(workers, vector_sets.descriptors(database))
        read_pictures, read_facts = ReadPictures(database, reader), ReadFacts(database)
        report = Scan(database, reader, progress).run(tops)
        forgetting.tidy(database)
        read_facts.queue_outdated(progress)
        backfill(database, read_facts, progress)
        backfill(database, read_pictures, progress)
        if subject:
            vector_sets.turn_on(database, SUBJECT, None if subject is True else subject, progress)
        vector_sets.describe_all(database, workers, progress)
    with database.reading() as db:
        report.skipped = skipped.below(db, tops)
    return report


def train(database: Database, reset: bool, progress: Progress) -> None:
    with _sole_indexer(database, progress) as workers:
        vector_sets.retrain(database, workers, reset, progress)


@contextmanager
def _sole_indexer(database: Database, progress: Progress) -> Iterator[Workers]:
    """Wait for any other run on this library, in any process, and lend the workers."""
    with (
        database.lock("scan", lambda: progress.begin("Waiting for another indexing run")),
        Workers(background=True) as workers,
    ):
        yield workers
