"""Keeping every photo described: by a new method, a new version, a new codebook or a model."""

import random
from collections.abc import Callable, Sequence
from sqlite3 import Connection

import numpy as np
from PIL.Image import Image

from cbir import images, methods
from cbir.descriptors import color, pattern
from cbir.descriptors.base import Descriptor, WorkingImage
from cbir.indexing import describe
from cbir.indexing.backfill import Task, backfill
from cbir.indexing.pipeline import in_batches
from cbir.jobs import Progress
from cbir.measures.histograms import entropy
from cbir.methods import METHODS
from cbir.methods.base import Method
from cbir.paths import AnyPath, from_key
from cbir.search.choice import stored
from cbir.store import files, photos, vectors, window
from cbir.store.database import Database
from cbir.store.vectors import VectorSet
from cbir.workers import Crashed, Workers, lower_thread_priority

_MOST_MODEL_THREADS = 8  # each takes 13 MB, beside 800 MB for a server of 200,000 photos


def descriptor_of(vector_set: VectorSet) -> Descriptor:
    return METHODS[vector_set.name].using(vector_set.model).descriptor


def built_in(database: Database) -> list[VectorSet]:
    """The sets to which every photo adds a vector as it is read."""
    return [current(database, method) for method in methods.built_in()]


def descriptors(database: Database) -> dict[int, Descriptor]:
    return {vector_set.id: descriptor_of(vector_set) for vector_set in built_in(database)}


def current(database: Database, method: Method) -> VectorSet:
    """The set that searches use, begun anew if there is none or it is outdated."""
    with database.reading() as db:
        found = stored(db, method)
    if found.vector_set and not found.outdated:
        return found.vector_set
    with database.writing() as db:
        vector_set = _begin(db, method, found.vector_set and found.vector_set.model)
        vectors.activate(db, vector_set)
    return vector_set


def turn_on(database: Database, method: Method, folder: AnyPath | None, progress: Progress) -> None:
    """Fetch a method's model. Another model's vectors answer until the new ones are complete."""
    assert method.model
    with database.reading() as db:
        active, newest = vectors.active(db, method.name), vectors.newest(db, method.name)
    progress.begin("Getting the model")
    name = method.model.fetch(folder, newest and newest.model, progress)
    if newest and newest.model == name:
        return
    with database.writing() as db:
        if active is None:
            vectors.activate(db, _begin(db, method, name))
        elif active.model == name:
            vectors.drop_unfinished(db, method.name)
        else:
            _begin(db, method, name)


def describe_all(database: Database, workers: Workers, progress: Progress) -> None:
    for vector_set in built_in(database):
        backfill(database, _FromFiles(database, vector_set, workers), progress)
    for method in methods.in_order():
        with database.reading() as db:
            newest = vectors.newest(db, method.name)
        if method.model and newest and method.can_describe(newest.model):
            _describe_with_model(database, method, workers.count, progress)


def _describe_with_model(
    database: Database, method: Method, threads: int, progress: Progress
) -> None:
    from threadpoolctl import threadpool_limits

    with database.reading() as db:
        coming = vectors.unfinished(db, method.name)
    task = _FromThumbnails(database, coming or current(database, method), threads)
    # Numpy's threads gain nothing on matrices this small, and would fight these for the cores.
    with threadpool_limits(1, "blas"):
        (_replace_with if coming else backfill)(database, task, progress)


def retrain(database: Database, workers: Workers, reset: bool, progress: Progress) -> None:
    """Learn codebooks from the library's photos or, with `reset`, go back to the built-in ones."""
    for method in methods.in_order():
        if method.learn:
            with database.reading() as db:
                coming = vectors.unfinished(db, method.name)
            version = method.descriptor.version
            if not coming or coming.version != version or reset != (coming.model is None):
                codebook = None if reset else _learn(database, workers, method.learn, progress)
                with database.writing() as db:
                    coming = _begin(db, method, codebook)
            _replace_with(database, _FromFiles(database, coming, workers), progress)


def _begin(db: Connection, method: Method, recorded: bytes | None) -> VectorSet:
    return vectors.begin(db, method.name, method.using(recorded).descriptor.version, recorded)


def _learn(
    database: Database,
    workers: Workers,
    from_images: Callable[[Sequence[Image]], bytes],
    progress: Progress,
) -> bytes:
    progress.begin("Learning patterns")
    with database.reading() as db:
        ids = sorted(photos.all_ids(db))
        chosen = random.Random(0).sample(ids, min(len(ids), pattern.TRAINING_PICTURES))
        thumbnails = [photos.thumbnail(db, id) or b"" for id in chosen]

    # In a worker, which Cancel can end at any moment.
    def learn(jpegs: list[bytes]) -> bytes:
        return workers.call(describe.learn, from_images, jpegs)

    (((_, codebook),),) = in_batches(learn, [thumbnails], 1, progress)
    return codebook


class _Vectors(Task[bytes]):
    def __init__(self, database: Database, vector_set: VectorSet) -> None:
        self._database, self.vector_set = database, vector_set
        self._descriptor = descriptor_of(vector_set)
        self.stage = f"Describing photos by {vector_set.name}"

    def lacking(self, db: Connection) -> list[int]:
        complete = vectors.described(db, self.vector_set) == photos.count(db)
        return [] if complete else vectors.lacking(db, self.vector_set)

    def is_searched(self, db: Connection) -> bool:
        return self.vector_set == vectors.active(db, self.vector_set.name)

    def store(self, db: Connection, id: int, made: bytes) -> None:
        vectors.put(db, id, {self.vector_set.id: made})
        if self.is_searched(db):
            window.log_change(db, id)
        if self._descriptor == color.DESCRIPTOR:  # the window's axis
            files.set_entropy(db, id, float(entropy(np.frombuffer(made, self._descriptor.dtype))))


class _FromFiles(_Vectors):
    """As a scan describes a photo; from its thumbnail only if its file is out of reach."""

    def __init__(self, database: Database, vector_set: VectorSet, workers: Workers) -> None:
        super().__init__(database, vector_set)
        self._workers, self.threads = workers, workers.count

    def make(self, ids: Sequence[int]) -> dict[int, bytes]:
        (id,) = ids
        with self._database.reading() as db:
            photo, thumbnail = files.known(db, id), photos.thumbnail(db, id)
        if not (photo and thumbnail):
            return {}
        path = None if photo.missing or photo.offline else from_key(photo.key)
        arguments = self._descriptor, photo.digest, thumbnail
        try:
            return {id: self._workers.call(describe.describe_again, *arguments, path)}
        except Crashed:
            return {id: describe.describe_again(*arguments, None)}


class _FromThumbnails(_Vectors):
    """For a model, which is too large for each worker to hold. Offline photos are covered too."""

    def __init__(self, database: Database, vector_set: VectorSet, threads: int) -> None:
        super().__init__(database, vector_set)
        self.threads = min(threads, _MOST_MODEL_THREADS)

    def make(self, ids: Sequence[int]) -> dict[int, bytes]:
        lower_thread_priority()
        (id,) = ids
        with self._database.reading() as db:
            jpeg = photos.thumbnail(db, id)
        if not jpeg:
            return {}
        return {id: self._descriptor.describe(WorkingImage(images.open_thumbnail(jpeg))).tobytes()}

    def is_searched(self, db: Connection) -> bool:
        return True  # by words, even while another model's vectors are the active ones


def _replace_with(database: Database, task: _Vectors, progress: Progress) -> None:
    """Searches use the old set until the new one covers every photo."""
    backfill(database, task, progress)
    with database.writing() as db:
        vectors.activate(db, task.vector_set)
