"""How faint a retouch must be for a reduced copy of the unretouched photo to pass as its spare.

    python -m benchmarks.duplicates_retouches FOLDER... [--photos N]

Each photo is retouched in one round patch in each way, and saved at quality 90 to 96. A retouch's
strength is its largest change to 8×8 pixels of the copy, over the copy's compression noise there.
"""

import io
from collections import Counter
from random import Random

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

from benchmarks.duplicates import FILTERS
from benchmarks.duplicates_spares import asked_photos
from benchmarks.edits import jpeg, scaled
from cbir.descriptors.planes import tiled
from cbir.matching import strict

STRENGTHS = {1: "Below the noise", 2: "1 to 2 times", 3: "2 to 3 times", np.inf: "Over 3 times"}
ROUNDING = 0.5  # levels: the least noise that is assumed


def shifted(image, levels):
    return Image.fromarray((np.asarray(image) + levels).clip(0, 255).round().astype(np.uint8))


RETOUCHES = {
    "blurred": lambda image, random: image.filter(ImageFilter.GaussianBlur(random.uniform(0.7, 3))),
    "cloned": lambda image, random: ImageChops.offset(image, random.randint(3, 30)),
    "darkened": lambda image, random: shifted(image, -random.uniform(2, 9)),
    "tinted": lambda image, random: shifted(image, np.array([1, -0.5, 0]) * random.uniform(4, 16)),
}


def in_a_patch(image, changed, random):
    """From 10 pixels across, as for a speck of dust, to 40% of the picture, as for a face."""
    side = round(10 * (0.04 * min(image.size)) ** random.random())
    left, top = (random.randrange(length - side) for length in image.size)
    mask = Image.new("L", image.size)
    ImageDraw.Draw(mask).ellipse((left, top, left + side, top + side), 255)
    return Image.composite(changed, image, mask.filter(ImageFilter.GaussianBlur(1)))


def in_blocks(first, second):
    """The root mean square of their difference."""
    squares = np.square(np.asarray(first, float) - second).mean(axis=2)
    return np.sqrt(tiled(np.add, squares, 8).ravel() / 64)


def trial(photo, retouch, random):
    """The strength's label, and whether the copy would be a spare."""
    retouched = in_a_patch(photo, retouch(photo, random), random)
    reduction = random.uniform(0.3, 0.8), random.choice(FILTERS)
    small = scaled(photo, *reduction)
    copy, larger = jpeg(small, random.randint(65, 90)), jpeg(retouched, random.randint(90, 96))
    change = in_blocks(small, scaled(retouched, *reduction))
    noise = in_blocks(small, Image.open(io.BytesIO(copy)))[change.argmax()]
    strength = change.max() / max(noise, ROUNDING)
    found = strict.compare(strict.Version(larger, photo.size), strict.Version(copy, small.size), 0)
    label = next(label for limit, label in STRENGTHS.items() if strength < limit)
    return label, bool(found and not found.second)


def main():
    random, made, missed = Random(0), Counter(), Counter()
    for path in asked_photos(__doc__, random):
        photo = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
        for name, retouch in RETOUCHES.items():
            label, is_spare = trial(photo, retouch, random)
            made[name, label] += 1
            missed[name, label] += is_spare
    print("| Missed |", " | ".join(STRENGTHS.values()), "|\n|---|" + "--:|" * len(STRENGTHS))
    for name in RETOUCHES:
        cells = (f"{missed[name, label]} of {made[name, label]}" for label in STRENGTHS.values())
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
