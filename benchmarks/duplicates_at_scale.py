"""How the time of a search for duplicates grows with the library.

    python -m benchmarks.duplicates_at_scale FOLDER [--sizes N...]

Rows are written straight to the store. Each has a mix of three of the FOLDER's photos as its
sketch, and one in ten is an identical copy. No files exist, so this leaves out the comparing of
originals, which costs the same for each copy in a library of any size.
"""

import argparse
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np

from benchmarks.copies import photos_in
from cbir import Library, images
from cbir.descriptors.base import Sample
from cbir.descriptors.copy.sketch import sketch, unpacked
from cbir.indexing import editions
from cbir.paths import folder_key
from cbir.store import files, folders, vectors


def fill(database, root, real, size):
    random = np.random.default_rng(0)
    (edition,) = (one.id for one in editions.standard(database) if one.name == "copy")
    with database.writing() as db:
        folder = folders.ensure(db, folder_key(root), None)
        for row in range(size):
            if row % 10 != 9:
                mixed = real[random.integers(len(real), size=3)]
                mixed["grid"][0] = np.tensordot(random.dirichlet([9] * 3), mixed["grid"], 1)
                content = files.Content(
                    digest=images.digest(b"%d" % row),
                    width=4000,
                    height=3000,
                    format="JPEG",
                    taken=row,
                    dated=True,
                    camera=None,
                    damaged=False,
                    compound=False,
                    entropy=5,
                )
            id = files.add(db, files.Place(folder, b"%d.jpg" % row, 10**6, 0, 0), content, b"")
            vectors.put(db, id, {edition: mixed[0].tobytes()})


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    arguments = parser.parse_args()
    pictures = (images.decode(images.read(path)) for path in photos_in([arguments.folder]))
    real = unpacked(np.stack([sketch(Sample(picture.image)) for picture in pictures]))
    print("| Photos | CPU seconds | Peak MB | Groups |\n|---|---|---|---|")
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as scratch, Library(Path(scratch, "l.db")) as library:
            fill(library._database, Path(scratch), real, size)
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
