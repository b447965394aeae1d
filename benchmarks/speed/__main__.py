import argparse
import compileall
import tempfile
from pathlib import Path

import cbir
from benchmarks.speed import crops, facts, indexing, libraries, searching, serving
from benchmarks.speed.table import heading
from cbir import Library

PARTS = ("indexing", "crops", "searching", "memory", "hard")
EVERY_MEASURE_AT = 200_000  # photos; in the other libraries only the slowest is shown


def main():
    parser = argparse.ArgumentParser(description="Print the table of speed and memory.")
    parser.add_argument("folder", type=Path, help="real photos, camera JPEGs among them")
    parser.add_argument(
        "--work",
        type=Path,
        default=Path(tempfile.gettempdir()) / "cbir-benchmark",
        help="where the libraries are built and kept: about 25 GB",
    )
    parser.add_argument("--sizes", type=int, nargs="+", default=[2000, 200_000, 1_000_000])
    parser.add_argument("--hard-size", type=int, default=200_000)
    parser.add_argument("--crops-size", type=int, default=100_000)
    parser.add_argument("--crops-of", type=Path, help="the photos to crop, if not those of FOLDER")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--no-hnsw", action="store_true", help="skip its minutes of building")
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    work.mkdir(exist_ok=True)
    compileall.compile_dir(Path(cbir.__file__).parent, quiet=1)  # as an installed package is
    found = indexing.by_kind(arguments.folder.expanduser())
    sources = found["small JPEGs"] + found["camera JPEGs"]

    if "indexing" in arguments.only:
        indexing.run(work, found)
        if found["camera JPEGs"]:
            facts.in_indexing(work, found["camera JPEGs"])
    if "crops" in arguments.only:
        cropped = indexing.by_kind((arguments.crops_of or arguments.folder).expanduser())
        photos = cropped["small JPEGs"] + cropped["camera JPEGs"]
        with Library(libraries.build(work, photos, "crops", arguments.crops_size)) as library:
            crops.run(library)
    smallest = {}
    for size in arguments.sizes if "searching" in arguments.only else ():
        path = libraries.build(work, sources, "photos", size)
        heading(f"{size:,} photos")
        with Library(path) as library:
            hnsw = size >= searching.TARGETS_FROM and not arguments.no_hnsw
            flat = searching.color_beside_faiss(library, hnsw=hnsw)
            searching.methods(library, flat, every=size == EVERY_MEASURE_AT)
            searching.variations(library, work)
            searching.switching(library)
            searching.while_changing(library, work, sources)
        serving.run(path, size, flat, smallest)
        searching.cold_start(path, sources[0])
        with Library(path) as library:
            searching.from_disk(library, flat)
    for size in arguments.sizes if "memory" in arguments.only else ():
        heading(f"Memory and disk, with {size:,} photos")
        searching.footprint(libraries.build(work, sources, "photos", size), size)
    for kind in list(libraries.KINDS)[1:] if "hard" in arguments.only else ():
        with Library(libraries.build(work, sources, kind, arguments.hard_size)) as library:
            heading(f"{arguments.hard_size:,} {libraries.KINDS[kind]}")
            searching.methods(library, searching.color_beside_faiss(library), every=False)


main()
