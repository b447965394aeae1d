"""Keeping every photo described: new descriptors, new versions of them, and retraining."""

import random
from collections.abc import Iterator, Sequence
from sqlite3 import Connection

import numpy as np
from PIL.Image import Image

from cbir import descriptors, images
from cbir.descriptors import pattern
from cbir.descriptors.color import COLOR
from cbir.errors import BadLibrary
from cbir.indexing.describe import describe_again
from cbir.indexing.pipeline import in_batches
from cbir.jobs import Progress
from cbir.measures.histograms import entropy
from cbir.paths import from_key
from cbir.store import files, photos, vectors, window
from cbir.store.database import Database
from cbir.store.vectors import VectorSet
from cbir.workers import Crashed, Workers


def standard(database: Database) -> list[VectorSet]:
    """The editions that every photo is described by as it is read."""
    names = [name for name in descriptors.METHODS if name not in descriptors.OPTIONAL]
    return [current(database, name) for name in names]


def current(database: Database, name: str, model: bytes | None = None) -> VectorSet:
    """The active edition, begun anew if it is of an older version or not of this model."""
    with database.reading() as db:
        edition = vectors.active(db, name)
    model = model or (edition.model if edition else None)
    version = descriptors.load(name, model).version
    if edition and edition.version > version:
        raise BadLibrary(
            f"A newer cbir has indexed {database.path}. Upgrade cbir to go on with it."
        )
    if not edition or (edition.version, edition.model) != (version, model):
        with database.writing() as db:
            edition = vectors.begin_edition(db, name, version, model)
            vectors.activate(db, edition)
    return edition


def lacking(database: Database, edition: VectorSet) -> list[int]:
    with database.reading() as db:
        complete = vectors.described(db, edition) == photos.count(db)
        return [] if complete else vectors.lacking(db, edition)


def fill(database: Database, workers: Workers, edition: VectorSet, progress: Progress) -> None:
    """Describe the photos that have no vector of this edition."""

    def describe(id: int) -> bytes | None:
        with database.reading() as db:
            photo, thumbnail = files.known(db, id), photos.thumbnail(db, id)
        if not (photo and thumbnail):
            return None
        path = None if photo.missing or photo.offline else from_key(photo.key)
        try:
            return workers.call(describe_again, edition, path, photo.digest, thumbnail)
        except Crashed:
            return describe_again(edition, None, photo.digest, thumbnail)

    if ids := lacking(database, edition):
        progress.begin(f"Describing photos by {edition.name}", len(ids))
        for batch in in_batches(describe, ids, workers.count, progress):
            with database.writing() as db:
                store(db, edition, [(id, vector) for id, vector in batch if vector])


def store(db: Connection, edition: VectorSet, described: Sequence[tuple[int, bytes]]) -> None:
    """Add vectors to photos that are indexed already."""
    searched = edition == vectors.active(db, edition.name)
    for id, vector in described:
        vectors.put(db, id, {edition.id: vector})
        if searched:
            window.log_change(db, id)
        if edition.name == COLOR.name:
            files.set_entropy(db, id, float(entropy(np.frombuffer(vector, COLOR.dtype))))
    window.trim_log(db)


def retrain(database: Database, workers: Workers, progress: Progress) -> None:
    """Learn a codebook from the library's photos. Searches use the old one until all is done."""
    version = descriptors.load("pattern").version
    with database.reading() as db:
        edition = vectors.unfinished(db, "pattern")
    if edition is None or edition.version != version:
        codebook = pattern.train(_training_pictures(database, progress))
        with database.writing() as db:
            edition = vectors.begin_edition(db, "pattern", version, codebook)
    fill(database, workers, edition, progress)
    with database.writing() as db:
        vectors.activate(db, edition)


def _training_pictures(database: Database, progress: Progress) -> Iterator[Image]:
    with database.reading() as db:
        ids = sorted(photos.all_ids(db))
        chosen = random.Random(0).sample(ids, min(len(ids), pattern.TRAINING_PICTURES))
        progress.begin("Learning patterns", len(chosen))
        for id in chosen:
            yield images.open_thumbnail(photos.thumbnail(db, id) or b"")
            progress.advance()
