"""What dates, places and tags cost in indexing."""

import os

from benchmarks.speed.table import compare, heading, times
from cbir import Library, metadata
from cbir.indexing import vector_sets
from cbir.indexing.describe import describe_file
from cbir.indexing.sidecars import Sources
from cbir.indexing.stamp import Stamp
from cbir.store import facts
from cbir.store.facts import StoredFacts

ROUNDS = 5


def in_indexing(work, sources):
    """Reading a camera JPEG's facts and storing them, beside describing it, in one thread."""
    heading("Dates, places and tags (ms a photo)")
    (work / "facts.db").unlink(missing_ok=True)
    with Library(work / "facts.db") as library:
        library.index(sources[0].parent)
        database, (photo,) = library._database, library.browse(limit=1).photos
        descriptors = vector_sets.descriptors(database)
        contents = {path: path.read_bytes() for path in sources[:100]}

        def describe(path):
            describe_file(path, Stamp.of(os.stat(path)), Sources([], 0), descriptors)

        def read_and_store(path):
            facts.put(db, photo.id, StoredFacts.of(metadata.read(path, [], contents[path]), 0, 0))

        whole = times(describe, list(contents) * ROUNDS)
        with database.writing() as db:
            ours = times(read_and_store, list(contents) * ROUNDS)
    compare("Read and store a camera JPEG's facts", ours, "describing it", whole, at_most=0.05)
