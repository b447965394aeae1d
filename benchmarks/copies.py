"""How often a search by `copy` puts the original first, with imagehash.phash beside it.

    python -m benchmarks.copies FOLDER [OTHER...]

All the folders are indexed. The queries are edits of the first one's photos, which must have no
copies in any folder; each is also searched for unedited, to count matches that should not be.
Then other versions of each photo join the library, and the original must still come first.
"""

import argparse
import io
import tempfile
import time
from functools import partial
from pathlib import Path
from random import Random

import imagehash
import numpy as np
from PIL import Image, ImageFilter, ImageOps

from benchmarks.edits import EDITS, forwarded, jpeg, scaled
from benchmarks.screenshots import screenshot
from cbir import Library
from cbir.images import is_picture_name

PHASH_LIMIT = 10  # bits; a common choice for "the same picture"
QUERIES = EDITS | {"in a screenshot": screenshot}
# These are also put into the library, and searched for from the original and from a copy of them.
HARDEST = "cropped to 25%", "3:1 banner", "cropped to 64%, brightened", "in a screenshot"

# What the library holds besides the original, when a forward of a forward is searched for.
VERSIONS = {
    "a small copy and a gray edit": [lambda image, _: jpeg(scaled(image, 0.5)), EDITS["grayscale"]],
    "a crop, a border and a caption": [
        EDITS[name] for name in ("cropped to 80%", "border", "caption")
    ],
    "a brightened and a recompressed copy": [EDITS["brightened"], lambda image, _: jpeg(image, 50)],
    "a smaller, sharpened copy": [
        lambda image, _: jpeg(scaled(image, 0.8).filter(ImageFilter.UnsharpMask(1, 120, 0)))
    ],
    "an enlargement": [lambda image, _: jpeg(scaled(image, 2), 90)],
    "an enlarged small copy": [lambda image, _: jpeg(scaled(scaled(image, 0.5), 3), 90)],
    "an enlarged forward": [lambda image, random: jpeg(scaled(forwarded(image, random), 2), 90)],
}


def photos_in(folders):
    paths = (path for folder in folders for path in folder.resolve().rglob("*"))
    return sorted(path for path in paths if is_picture_name(path.name))


def opened(path):
    return ImageOps.exif_transpose(Image.open(path)).convert("RGB")


def phash(file):
    return np.uint64(int(str(imagehash.phash(Image.open(file))), 16))


class Table:
    def __init__(self, library, photos, originals, random):
        self.library, self.photos, self.originals, self.random = library, photos, originals, random
        self.hashes = np.array([phash(photo) for photo in photos])
        self.times = []

    def found(self, query):
        start = time.perf_counter()
        matches = self.library.search(query, by="copy").matches
        self.times.append(time.perf_counter() - start)
        return [Path(match.path) for match in matches]

    def row(self, name, outcomes):
        shares = [f"{share:.1%}" for share in np.mean(outcomes, axis=0)]
        cells = [name, *shares, *[""] * (4 - len(shares)), f"{np.median(self.times) * 1000:.0f}"]
        print("|", " | ".join(cells), "|", flush=True)
        self.times.clear()

    def edited(self, edit, original):
        query = edit(opened(original), self.random)
        found = self.found(query)
        bits = np.bitwise_count(self.hashes ^ phash(io.BytesIO(query)))
        nearest = self.photos[bits.argmin()] == original
        wrong = bool(set(found) - {original})
        return found[:1] == [original], wrong, nearest, nearest and bits.min() <= PHASH_LIMIT

    def unedited(self, original):
        found = self.found(original.read_bytes())
        return found[:1] == [original], len(found) > 1

    def forwarded_twice(self, original, _):
        found = self.found(jpeg(scaled(forwarded(opened(original), self.random), 0.8), 60))
        return found[:1] == [original], found

    def version_sent_on(self, original, versions):
        found = self.found(jpeg(scaled(opened(versions[0]), 0.8)))
        return found[:1] == [original], found

    def version_of(self, original, versions):
        found = self.found(original.read_bytes())
        return versions[0] in found, found

    def among_versions(self, search, edits, folder):
        folder.mkdir()
        versions = {
            original: [folder / f"{number}-{version}.jpg" for version in range(len(edits))]
            for number, original in enumerate(self.originals)
        }
        for original, files in versions.items():
            for file, edit in zip(files, edits, strict=True):
                file.write_bytes(edit(opened(original), self.random))
        self.library.index(folder)
        try:
            for original, files in versions.items():
                right, found = search(original, files)
                yield right, bool(set(found) - {original, *files})
        finally:
            self.library.remove_folder(folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", metavar="FOLDER", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=1, help="use every Nth photo as a query")
    parser.add_argument("--match", default="*", help="and only those whose paths match this")
    parser.add_argument("--only", default="", help="the rows whose names hold this")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--db", type=Path, help="a library file to keep between runs")
    arguments = parser.parse_args()
    photos, originals = photos_in(arguments.folders), photos_in(arguments.folders[:1])
    originals = [photo for photo in originals if photo.match(arguments.match)][:: arguments.every]
    print(f"{len(originals)} queries for each row, among {len(photos)} photos\n")
    print(f"| Query | Right | False match | phash | Within {PHASH_LIMIT} bits | ms |")
    print("|---|--:|--:|--:|--:|--:|")

    with (
        tempfile.TemporaryDirectory() as scratch,
        Library(arguments.db or Path(scratch, "library.db")) as library,
    ):
        library.index(*arguments.folders)
        table = Table(library, photos, originals, Random(arguments.seed))
        rows = {name: map(partial(table.edited, edit), originals) for name, edit in QUERIES.items()}
        rows["unedited, with no copy"] = map(table.unedited, originals)
        beside = {
            f"forwarded twice, beside {name}": (table.forwarded_twice, edits)
            for name, edits in VERSIONS.items()
        }
        for name in HARDEST:
            beside[f"{name}, beside itself"] = table.version_sent_on, [QUERIES[name]]
            beside[f"the original finds itself {name}"] = table.version_of, [QUERIES[name]]
        for number, (name, (search, edits)) in enumerate(beside.items()):
            rows[name] = table.among_versions(search, edits, Path(scratch, str(number)).resolve())
        for name, outcomes in rows.items():
            if arguments.only in name:
                table.row(name, list(outcomes))


if __name__ == "__main__":
    main()
