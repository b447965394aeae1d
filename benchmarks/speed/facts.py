"""What dates, places and tags cost: in indexing, and in a page of the photos that have a word."""

import os

from benchmarks.rows import COMMON_WORD
from benchmarks.speed.table import compare, heading, times
from cbir import Library, metadata
from cbir.indexing import vector_sets
from cbir.indexing.describe import describe_file
from cbir.indexing.sidecars import Sources
from cbir.indexing.stamp import Stamp
from cbir.store import facts
from cbir.store.facts import StoredFacts

ROUNDS = 5
TEXTS = {
    "a word of half the photos": COMMON_WORD,
    "two words of half the photos": f"{COMMON_WORD} family",
    "a rare word": "album 1234",
}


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


def in_browsing(library, by_picture, goal):
    for title, text in TEXTS.items():
        ours = times(lambda text: library.browse(text=text), [text] * 20)
        compare(f"A page of matches, {title}", ours, "plain `look`", by_picture, **goal)
