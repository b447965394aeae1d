import argparse
import tempfile
from pathlib import Path

from benchmarks.speed import facts, indexing, libraries, searching, serving
from benchmarks.speed.table import heading
from cbir import Library

PARTS = ("indexing", "searching", "hard")
HARD_SIZE = 200_000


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
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--no-hnsw", action="store_true", help="skip its minutes of building")
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    work.mkdir(exist_ok=True)
    found = indexing.by_kind(arguments.folder.expanduser())
    sources = found["small JPEGs"] + found["camera JPEGs"]

    if "indexing" in arguments.only:
        indexing.run(work, found)
        if found["camera JPEGs"]:
            facts.in_indexing(work, found["camera JPEGs"])
    smallest = {}
    for size in arguments.sizes if "searching" in arguments.only else ():
        path = libraries.build(work, sources, "photos", size)
        heading(f"{size:,} photos")
        with Library(path) as library:
            hnsw = size >= searching.TARGETS_FROM and not arguments.no_hnsw
            flat = searching.color_beside_faiss(library, hnsw)
            searching.methods(library, flat, every=size == searching.TARGETS_FROM)
            searching.variations(library, work)
            goal = searching.target(library, at_most=3)
            facts.in_browsing(library, searching.searches(library), goal)
            searching.while_changing(library, work, sources)
        serving.run(path, size, flat, smallest)
        searching.cold_start(path, sources[0])
        searching.footprint(path, size)
        with Library(path) as library:
            searching.from_disk(library, flat)
    for kind in list(libraries.KINDS)[1:] if "hard" in arguments.only else ():
        with Library(libraries.build(work, sources, kind, HARD_SIZE)) as library:
            heading(f"{HARD_SIZE:,} {libraries.KINDS[kind]}")
            searching.methods(library, searching.color_beside_faiss(library, False), every=False)


main()
