"""Pair precision and recall of `duplicates` on planted copies, with imagehash.phash beside it.

    python -m benchmarks.duplicates FOLDER... [--known A B]...

Each FOLDER holds distinct photos; `--known` names two files that are copies already.
"""

import argparse
import itertools
import time
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

from benchmarks.copies import phash, photos_in
from benchmarks.edits import EDITS, jpeg, scaled
from cbir.evaluation.labelled import temporary_library

FILTERS = [Image.Resampling.LANCZOS, Image.Resampling.BICUBIC, Image.Resampling.BILINEAR]
COPIES = {
    "identical": None,
    "resized": lambda image, random: jpeg(
        scaled(image, random.uniform(0.4, 0.9), random.choice(FILTERS))
    ),
    "recompressed": lambda image, random: jpeg(image, random.randint(30, 90)),
    **{name: EDITS[name] for name in ("half size, quality 30", "mirrored", "turned")},
}
# Deleting one of these as a spare would lose something, so a pair with one counts as wrong.
DECOYS = ["brightened", "grayscale", "caption", "cropped to 80%"]
PHASH_LIMITS = [0, 4, 8]  # bits


def plant(photos, folder, share):
    """Write copies and decoys. Returns each file's original, and each copy's edit."""
    random = Random(0)
    origins, edits = {str(photo): photo for photo in photos}, {}
    for number, photo in enumerate(random.sample(photos, round(share * len(photos)))):
        image = Image.open(photo).convert("RGB")
        for index, name in enumerate(random.sample(list(COPIES), random.randint(1, 3))):
            file = folder / f"{number}-{index}.jpg"
            file.write_bytes(COPIES[name](image, random) if COPIES[name] else photo.read_bytes())
            origins[str(file)], edits[str(file)] = photo, name
        decoy = random.choice(DECOYS)
        if decoy != "grayscale" or np.ptp(np.asarray(image), axis=2).mean() > 5:
            file = folder / f"{number}-decoy.jpg"
            file.write_bytes(EDITS[decoy](image, random))
            origins[str(file)] = file
    return origins, edits


def pairs_within(groups):
    return {frozenset(pair) for group in groups for pair in itertools.combinations(group, 2)}


def phash_pairs(paths):
    """Every pair within the widest limit, with its distance."""
    hashes = np.array([phash(path) for path in paths])
    for index, path in enumerate(paths):
        bits = np.bitwise_count(hashes[:index] ^ hashes[index])
        for other in np.flatnonzero(bits <= max(PHASH_LIMITS)):
            yield frozenset([path, paths[other]]), bits[other]


def report(name, found, true):
    right = len(found & true)
    print(f"| {name} | {right / max(len(found), 1):.3f} | {right / len(true):.3f} | {len(found)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", metavar="FOLDER", nargs="+", type=Path)
    parser.add_argument("--share", type=float, default=0.1, help="of the photos that get copies")
    parser.add_argument("--known", nargs=2, action="append", default=[], metavar=("A", "B"))
    arguments = parser.parse_args()
    folders = [folder.resolve() for folder in arguments.folders]
    photos = photos_in(folders)
    with temporary_library() as library:
        planted = library.path.with_name("planted")
        planted.mkdir()
        origins, edits = plant(photos, planted, arguments.share)
        library.index(*folders, planted)
        for run in ("first", "repeated"):
            began = time.perf_counter()
            library.duplicates.find()
            print(f"{run} search of {len(origins)} files: {time.perf_counter() - began:.1f} s")
        groups = [[photo.path for photo in group.photos] for group in library.duplicates.groups()]
        by_phash = dict(phash_pairs(list(origins)))

    families = defaultdict(list)
    for path, origin in origins.items():
        families[origin].append(path)
    true, known = pairs_within(families.values()), pairs_within(arguments.known)

    def scored(pairs):
        return {pair for pair in pairs if {origins[path].stem for path in pair} not in known}

    found = scored(pairs_within(groups))
    print(f"\n{len(true)} true pairs\n\n| Method | Precision | Recall | Pairs |\n|---|---|---|---|")
    report("cbir", found, true)
    for limit in PHASH_LIMITS:
        near = scored(pair for pair, bits in by_phash.items() if bits <= limit)
        report(f"phash within {limit} bits", near, true)
    print("\n| Copy | Grouped with its original |\n|---|---|")
    hits = Counter(name for path, name in edits.items() if {path, str(origins[path])} in found)
    for name, count in sorted(Counter(edits.values()).items()):
        print(f"| {name} | {hits[name] / count:.3f} |")
    keepers = {group[0] for group in groups}
    kept = sum(edits.get(path, "identical") == "identical" for path in keepers)
    print(f"\nThe original or its identical copy is the keeper in {kept} of {len(groups)} groups.")
    for pair in sorted(map(sorted, found - true)):
        print("wrong:", *pair)


if __name__ == "__main__":
    main()
