"""The time to describe a photo and to search by words, and the memory that both take."""

import subprocess
import sys
from urllib.parse import urlencode

import numpy as np

from benchmarks.copies import photos_in
from benchmarks.rows import write
from benchmarks.speed.serving import served
from benchmarks.speed.table import compare, fact, heading, times
from benchmarks.subject.captions import ABSENT
from cbir import images, methods
from cbir.descriptors.base import WorkingImage
from cbir.evaluation.labelled import temporary_library
from cbir.indexing import vector_sets
from cbir.jobs import Progress
from cbir.measures.dense import blend_directions
from cbir.store import vectors

BATCH = 8  # for transformers, which gains by it
BATCHES = 6
UNDESCRIBED = 50  # photos that the test of memory has to describe
MOST_MEGABYTES = 1000
TEXTS = ABSENT[:40]

# A server's first evening: its usual searches, describing, and searches with the model.
EVENING = """
import sys
from benchmarks.speed.memory import peak
from cbir import Library
with Library(sys.argv[1]) as library:
    library.warm_up()
    library.search(words="a dog")
    library.index()
    library.search(words="a dog on a beach")
    library.search(library.thumbnail(1), by="subject")
print(peak())
"""


def run(plain, folder, photos):
    paths = photos_in([folder])
    chosen = [paths[n] for n in np.linspace(0, len(paths) - 1, BATCH * BATCHES).astype(int)]
    thumbnails = [images.thumbnail(images.decode(images.read(path)).image) for path in chosen]
    subject = methods.SUBJECT.using(plain.installed.encode())
    heading("Words and subject")
    _time_describing(plain, subject, thumbnails)
    with temporary_library() as library:
        _fill(library, subject, thumbnails, photos)
        command = [sys.executable, "-c", EVENING, library.path]
        megabytes = float(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        work = f"Memory, describing and searching {photos:,} photos"
        fact(work, f"{megabytes:,.0f} MB", "under 1 GB", megabytes < MOST_MEGABYTES)
        _time_searching(plain, library, photos)


def _time_describing(plain, subject, thumbnails):
    """One core each, in turns, so that other load slows all alike. Only ours includes decoding."""
    import torch

    def describe(jpegs):
        for jpeg in jpegs:
            subject.descriptor.describe(WorkingImage(images.open_thumbnail(jpeg)))

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    ours, onnx, transformers = [], [], []
    for start in range(0, len(thumbnails), BATCH):
        jpegs, first = thumbnails[start : start + BATCH], start == 0
        pictures = list(map(images.open_thumbnail, jpegs))
        ours += times(describe, [jpegs], warm=first)
        onnx += times(plain.pictures_by_onnx, [pictures], warm=first)
        transformers += times(plain.pictures_by_transformers, [pictures], warm=first)
    torch.set_num_threads(threads)
    ours, onnx, transformers = np.array([ours, onnx, transformers]) / BATCH
    compare("Describing a photo, one core", ours, "float32 on ONNX Runtime", onnx, faster=3)
    compare("Describing a photo, one core", ours, "transformers", transformers, faster=5)


def _time_searching(plain, library, photos):
    """Every text is new to the server, which remembers the last ones."""
    with served(library.path) as server:
        server.ask("/api/search?words=a+dog")
        server.wait_for_jobs()
        addresses = [f"/api/search?{urlencode({'words': text})}" for text in TEXTS]
        ours = times(server.ask, addresses, warm=False)
    theirs = times(plain.text_by_transformers, TEXTS)
    work = f"Words through HTTP, {photos:,} photos"
    compare(work, ours, "transformers, the words alone", theirs, at_most=0.5)


def _fill(library, subject, thumbnails, photos):
    """With mixes of the real photos' vectors. The last few photos are left to be described."""
    used = [*methods.built_in(), subject]
    workings = [WorkingImage(images.open_thumbnail(jpeg)) for jpeg in thumbnails]
    real = [{each.name: each.descriptor.describe(one) for each in used} for one in workings]
    subjects, rng = np.array([row[subject.name] for row in real]), np.random.default_rng(0)
    small = [images.thumbnail(one.image.reduce(5)) for one in workings]  # to keep the file small

    def rows(numbers):
        for number in numbers:
            mix = blend_directions(rng.choice(subjects, 3), rng.dirichlet([1] * 3))
            source = number % len(real)
            yield number, small[source], real[source] | {subject.name: mix}

    database, root = library._database, library.path.parent
    vector_sets.turn_on(database, subject, None, Progress())
    with database.reading() as db:
        by_subject = vectors.active(db, subject.name)
    built_in, described = vector_sets.built_in(database), photos - UNDESCRIBED
    write(database, root / "old", [*built_in, by_subject], rows(range(described)))
    write(database, root / "new", built_in, rows(range(described, photos)))
