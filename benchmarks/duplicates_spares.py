"""Which files are exported as spares, with no choice made, among versions of real photos.

    python -m benchmarks.duplicates_spares FOLDER... [--photos N]

Each kind of version is made of each photo, and lies with the photos in one folder of its own, under
random names and times. Copies of the first kinds should be exported. No original should be.
"""

import argparse
import io
import os
import tempfile
from pathlib import Path
from random import Random

from PIL import Image, ImageFilter, ImageOps

from benchmarks.copies import photos_in
from benchmarks.duplicates import FILTERS
from benchmarks.edits import jpeg, scaled
from cbir.evaluation.labelled import temporary_library


def reduced(image, random):
    smaller = scaled(image, random.uniform(0.3, 0.8), random.choice(FILTERS))
    return jpeg(smaller, random.randint(65, 90))


def blurred(image, random):
    return jpeg(image.filter(ImageFilter.GaussianBlur(random.uniform(0.4, 1))), 95)


def unpacked(image, _):
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1)
    return file.getvalue()


VERSIONS = {
    "identical": None,
    "reduced and stripped": reduced,
    "saved again at quality 50 to 75": lambda image, random: jpeg(image, random.randint(50, 75)),
    "saved again at quality 98": lambda image, _: jpeg(image, 98),
    "saved as PNG": unpacked,
    "blurred": blurred,
    "enlarged": lambda image, random: jpeg(scaled(image, 1.5, random.choice(FILTERS)), 92),
    "mirrored": lambda image, _: jpeg(ImageOps.mirror(image), 95),
}


def write(folder, data, random):
    path = folder / f"{random.randbytes(random.randint(4, 8)).hex()}.jpg"
    path.write_bytes(data)
    os.utime(path, (random.uniform(1e9, 1.7e9),) * 2)
    return str(path)


def exported_of(photos, make, random):
    """How many pairs are grouped, and how many of the versions and originals are exported."""
    with tempfile.TemporaryDirectory() as name, temporary_library() as library:
        folder, originals = Path(name).resolve(), set()
        for photo in photos:
            data = photo.read_bytes()
            originals.add(write(folder, data, random))
            upright = ImageOps.exif_transpose(Image.open(photo)).convert("RGB")
            write(folder, make(upright, random) if make else data, random)
        library.index(folder)
        library.duplicates.find()
        spares = {spare.path for spare in library.duplicates.spares().spares}
        lost = len(spares & originals) if make else 0
        return library.duplicates.state().groups, len(spares) - lost, lost


def asked_photos(description, random):
    """Those that the command line names."""
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("folders", metavar="FOLDER", nargs="+", type=Path)
    parser.add_argument("--photos", type=int, default=300, help="the most to take")
    arguments = parser.parse_args()
    photos = photos_in(arguments.folders)
    return random.sample(photos, min(arguments.photos, len(photos)))


def main():
    random = Random(0)
    photos = asked_photos(__doc__, random)
    print(f"{len(photos)} photos\n")
    print("| Version | Grouped | Version exported | Original exported |\n|---|--:|--:|--:|")
    for name, make in VERSIONS.items():
        print("| {} | {} | {} | {} |".format(name, *exported_of(photos, make, random)), flush=True)


if __name__ == "__main__":
    main()
