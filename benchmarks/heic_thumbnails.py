"""Whether a HEIC gives the same results through its thumbnail as it does in full.

The folder's photos are written twice, with and without a thumbnail, and every fifth as a JPEG too.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageOps

from cbir import Library, images

SIZE = (1600, 1600)
SIDES = (320, 416, 512)  # of the thumbnails that phones write
METHODS = ("look", "color", "pattern")


def write(sources, folder, thumbnails):
    folder.mkdir()
    for number, source in enumerate(sources):
        image = images.decode(source.read_bytes(), 4 * SIZE[0]).image
        image = ImageOps.contain(image, SIZE, Image.Resampling.LANCZOS)
        pillow_heif.from_pillow(image).save(
            folder / f"{number}.heic",
            quality=55,
            enc_params={"preset": "ultrafast"},
            tile_size=512,
            thumbnails=[SIDES[number % len(SIDES)]] if thumbnails else [],
        )
        if number % 5 == 0:
            image.save(folder / f"{number}.jpg", quality=90)


def results(folder):
    """Each method's first ten for each HEIC, and the groups of duplicates, all by name."""
    with Library(folder.with_suffix(".db")) as library:
        library.index(folder)
        heics = [photo for photo in library.browse(limit=1000).photos if photo.format == "HEIF"]
        firsts = {
            (by, photo.name): {
                Path(match.path).name for match in library.search(photo.id, by=by, k=10).matches
            }
            for by in METHODS
            for photo in heics
        }
        library.duplicates.find()
        groups = library.duplicates.groups()
        return firsts, {frozenset(photo.name for photo in group.photos) for group in groups}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--each", type=int, default=90, help="the most photos from one folder")
    arguments = parser.parse_args()
    sources = [
        path
        for folder in arguments.folders
        for path in sorted(folder.rglob("*.jpg"))[: arguments.each]
    ]
    found = []
    with tempfile.TemporaryDirectory() as work:
        for name, thumbnails in [("quick", True), ("full", False)]:
            write(sources, Path(work, name), thumbnails)
            found.append(results(Path(work, name)))
    (quick, quick_groups), (full, full_groups) = found
    for by in METHODS:
        shared = [len(quick[key] & full[key]) for key in full if key[0] == by]
        print(f"{by}: {np.mean(shared):.1f} of the first 10 are the same, at worst {min(shared)}")
    print(f"{len(quick_groups & full_groups)} of {len(quick_groups | full_groups)} groups in both")


main()
