"""How often a search by `copy` puts the original first, with imagehash.phash beside it.

    python -m benchmarks.copies FOLDER [OTHER...]

All the folders are indexed. The queries are edits of the first one's photos, which must have no
copies in any folder; each is also searched for unedited, to count matches that should not be.
"""

import argparse
import io
import tempfile
from pathlib import Path
from random import Random

import imagehash
import numpy as np
from PIL import Image

from benchmarks.edits import EDITS
from cbir import Library
from cbir.images import is_picture_name

PHASH_LIMIT = 10  # bits; a common choice for "the same picture"


def photos_in(folders):
    paths = (path for folder in folders for path in folder.resolve().rglob("*"))
    return sorted(path for path in paths if is_picture_name(path.name))


def phash(file):
    return np.uint64(int(str(imagehash.phash(Image.open(file))), 16))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", metavar="FOLDER", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=1, help="use every Nth photo as a query")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--db", type=Path, help="a library file to keep between runs")
    arguments = parser.parse_args()
    photos = photos_in(arguments.folders)
    originals = photos_in(arguments.folders[:1])[:: arguments.every]
    hashes = np.array([phash(photo) for photo in photos])
    print(f"{len(originals)} queries for each edit, among {len(photos)} photos\n")
    print(f"| Original first | cbir | phash | phash within {PHASH_LIMIT} bits |\n|---|---|---|---|")

    def row(name, outcomes):
        print(f"| {name} |", *(f"{share:.1%} |" for share in np.mean(outcomes, axis=0)), flush=True)

    with (
        tempfile.TemporaryDirectory() as scratch,
        Library(arguments.db or Path(scratch, "library.db")) as library,
    ):
        library.index(*arguments.folders)
        random = Random(arguments.seed)
        for name, edit in EDITS.items():
            outcomes = []
            for original in originals:
                query = edit(Image.open(original).convert("RGB"), random)
                found = [match.path for match in library.search(query, by="copy", k=1).matches]
                bits = np.bitwise_count(hashes ^ phash(io.BytesIO(query)))
                nearest = photos[bits.argmin()] == original
                outcomes.append(
                    [found == [str(original)], nearest, nearest and bits.min() <= PHASH_LIMIT]
                )
            row(name, outcomes)
        outcomes = []
        for original in originals:
            found = {match.path for match in library.search(original, by="copy").matches}
            near = np.bitwise_count(hashes ^ phash(original)) <= PHASH_LIMIT
            outcomes.append([bool(found - {str(original)}), True, near.sum() > 1])
        row("*no copy, yet a match*", outcomes)


if __name__ == "__main__":
    main()
