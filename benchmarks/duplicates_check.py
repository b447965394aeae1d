"""How fast a card is checked beside a large library, against indexing the same card.

    python -m benchmarks.duplicates_check FOLDER [--size N] [--files N]

The library has half of the FOLDER's photos, and made-up rows as in `duplicates_at_scale`. The other
half are new. Each photo is written as often as it takes, with other bytes each time.
"""

import argparse
import itertools
import shutil
import time
from pathlib import Path

from PIL import Image, ImageOps

from benchmarks.copies import photos_in
from benchmarks.duplicates_at_scale import fill, sketches_of
from benchmarks.edits import jpeg, scaled
from cbir.evaluation.labelled import temporary_library


def write_copies(photos, folder, files):
    folder.mkdir()
    for number, photo in zip(range(files), itertools.cycle(photos)):
        (folder / f"{number}.jpg").write_bytes(photo.read_bytes() + b"%d" % number)


def timed(name, files, work, *arguments):
    began = time.perf_counter()
    report = work(*arguments)
    seconds = time.perf_counter() - began
    found = {kind: len(getattr(report, kind, ())) for kind in ("identical", "same", "new")}
    counts = ", ".join(f"{count} {kind}" for kind, count in found.items() if count)
    print(f"| {name} | {files / seconds:.1f} | {counts} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("--size", type=int, default=200_000, help="photos in the library")
    parser.add_argument("--files", type=int, default=500, help="photos on the card")
    arguments = parser.parse_args()
    photos, files = photos_in([arguments.folder]), arguments.files
    with temporary_library() as library, temporary_library() as empty:
        new, archive, card, mail = map(empty.path.with_name, ["new", "archive", "card", "mail"])
        known = photos[1::2][:files]
        write_copies(photos[::2], new, files)
        write_copies(known, archive, files)
        shutil.copytree(archive, card)
        mail.mkdir()
        reduced = max(files // 10, 1)  # each takes far longer
        for number, photo in zip(range(reduced), itertools.cycle(known)):
            upright = ImageOps.exif_transpose(Image.open(photo)).convert("RGB")
            (mail / f"{number}.jpg").write_bytes(jpeg(scaled(upright, 0.5)))
        library.index(archive)
        fill(library, sketches_of(known), arguments.size)
        print("| Work | Photos a second | Found |\n|---|--:|---|")
        timed("Indexing new photos", files, empty.index, new)
        timed("Checking the same new photos", files, library.check, new)
        timed("Checking identical photos", files, library.check, card)
        timed("Checking reduced copies", reduced, library.check, mail)


if __name__ == "__main__":
    main()
