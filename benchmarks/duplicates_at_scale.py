"""How the time of a search for duplicates grows with the library.

    python -m benchmarks.duplicates_at_scale FOLDER [--sizes N...]

Rows are written straight to the store. Each has a mix of three of the FOLDER's photos as its
sketch, and one in ten is an identical copy. No files exist, so this leaves out the comparing of
originals, which costs the same for each copy in a library of any size. Writing a million rows takes
several minutes, which is far longer than the search.
"""

import argparse
import time
import tracemalloc
from pathlib import Path

import numpy as np

from benchmarks.copies import photos_in
from benchmarks.rows import write
from cbir import images
from cbir.descriptors.base import WorkingImage
from cbir.descriptors.sketch import sketch, unpacked
from cbir.evaluation.labelled import temporary_library
from cbir.indexing import vector_sets
from cbir.methods import COPY


def rows(real, size):
    random = np.random.default_rng(0)
    for row in range(size):
        if row % 10 != 9:
            number, mixed = row, real[random.choice(len(real), 3, replace=False)]
            mixed["grid"][0] = np.tensordot(random.dirichlet([9] * 3), mixed["grid"], 1)
        yield number, b"", {"copy": mixed[0]}


def sketches_of(photos):
    pictures = (images.decode(images.read(path)) for path in photos)
    return unpacked(np.stack([sketch(WorkingImage(picture.image)) for picture in pictures]))


def fill(library, real, size):
    database = library._database
    write(database, library.path.parent, [vector_sets.current(database, COPY)], rows(real, size))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    arguments = parser.parse_args()
    real = sketches_of(photos_in([arguments.folder]))
    print("| Photos | CPU seconds | Peak MB | Groups |\n|---|---|---|---|")
    for size in arguments.sizes:
        with temporary_library() as library:
            fill(library, real, size)
            began = time.process_time()
            library.duplicates.find()
            seconds = time.process_time() - began
            tracemalloc.start()  # in a second run, because tracing is slow
            library.duplicates.find()
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            groups = library.duplicates.state().groups
            print(f"| {size:,} | {seconds:.2f} | {peak:.0f} | {groups:,} |", flush=True)


if __name__ == "__main__":
    main()
