"""Indexing beside a peer and beside bare decoding, and rescanning beside a bare walk."""

import io
import os
import shutil
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

import imagehash
import pillow_heif
import rawpy
from PIL import Image

from benchmarks.speed.table import compare, fact, heading, times
from cbir import Library, images
from cbir.images.picture import fitted
from cbir.workers import Workers

ROUNDS = 3
THREADS = Workers().count
# How many files of each kind make a round of a few seconds, on two cores.
FILES = {
    "camera JPEGs": 320,
    "small JPEGs": 1500,
    "HEIC with a thumbnail": 320,
    "HEIC written in tiles": 320,
    "HEIC written in one piece": 320,
    "HEIC without one": 24,
    "PNG": 200,
    "RAW": 120,
}
FEW_FILES = 64  # so few that starting the workers counts
MOST_FULL_HEICS = 24  # `imagehash` decodes every HEIC in full, so it is timed on no more
TILE_SIDES = {"HEIC written in tiles": 512, "HEIC written in one piece": 0}
FASTER_THAN_PHASH = {"camera JPEGs": 2.5, "HEIC with a thumbnail": 15} | dict.fromkeys(
    TILE_SIDES, 15
)
WRITTEN_HEICS = 4
RAW = (".arw", ".cr2", ".cr3", ".crw", ".dng", ".kdc", ".nef", ".orf", ".raf", ".rw2")
RESCANNED = 100_000


def by_kind(folder):
    """The folder's pictures of each kind in `FILES`. Icons and test patterns are left out."""
    found = {kind: [] for kind in FILES}
    for path in sorted(folder.rglob("*")):
        suffix, size = path.suffix.lower(), path.stat().st_size
        if suffix in (".jpg", ".jpeg"):
            found["camera JPEGs" if size > 1e6 else "small JPEGs"].append(path)
        elif suffix in (".heic", ".heif") and size > 1e5:
            has_one = max(pillow_heif.open_heif(path).info["thumbnails"], default=0) >= images.SIDE
            found["HEIC with a thumbnail" if has_one else "HEIC without one"].append(path)
        elif suffix in RAW:
            found["RAW"].append(path)
        elif suffix == ".png" and size > 1e6:
            found["PNG"].append(path)
    return found


def distinct_copies(sources, folder, count):
    """Copies with a few bytes of their own, since the product would not decode a file twice."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for number, source in enumerate(islice(cycle(sources), count)):
        data = bytearray(source.read_bytes())
        if source.suffix.lower() in RAW:  # some are read from their end
            struct.pack_into("I", data, len(data) // 2, number)
        else:
            data += bytes(number + 1)
        (folder / f"{number}{source.suffix}").write_bytes(data)
    return sorted(folder.iterdir())


def run(work, found):
    heading(f"Indexing, on {THREADS} threads (ms a photo)")
    pillow_heif.register_heif_opener(decode_threads=1)
    if not found["PNG"] and found["camera JPEGs"]:
        found["PNG"] = [work / "screen-sized.png"]
        images.decode(found["camera JPEGs"][0].read_bytes(), 1920).image.save(found["PNG"][0])
    for kind, tile in TILE_SIDES.items():
        found[kind] = _as_heic(found["camera JPEGs"][:WRITTEN_HEICS], work, tile)
    for kind, sources in found.items():
        if sources:
            _index(work, kind, distinct_copies(sources, work / "files", FILES[kind]))
    if sources := found["camera JPEGs"]:
        few = distinct_copies(sources, work / "files", FEW_FILES)
        _index(work, f"{FEW_FILES} camera JPEGs", few)
    _memory(work, found["small JPEGs"])
    _rescan(work)
    shutil.rmtree(work / "files")


def _as_heic(sources, work, tile):
    """Photos with a thumbnail. Phones store them in tiles, and most programs do not."""
    paths = [work / f"written-{tile}-{number}.heic" for number in range(len(sources))]
    for source, path in zip(sources, paths, strict=True):
        with Image.open(source) as image:
            options = {"quality": 50, "enc_params": {"preset": "ultrafast"}}
            image.save(path, tile_size=tile, thumbnails=[images.SIDE], **options)
    return paths


def _index(work, kind, paths):
    def index(_):
        with Library(work / "indexed.db") as library:
            assert library.index(work / "files").added == len(paths)

    def each(function, paths):
        """The milliseconds for one file, when all threads work."""
        with ThreadPoolExecutor(THREADS) as threads:
            (ms,) = times(lambda _: list(threads.map(function, paths)), [None], warm=False)
        return ms / len(paths)

    ours, decoding, peer = [], [], []
    for _ in range(ROUNDS):
        (work / "indexed.db").unlink(missing_ok=True)
        ours += [ms / len(paths) for ms in times(index, [None], warm=False)]
        decoding.append(each(_decode_raw if kind == "RAW" else _decode, paths))
        if kind in FASTER_THAN_PHASH:
            hashed = paths[:MOST_FULL_HEICS] if kind.startswith("HEIC") else paths
            peer.append(each(lambda path: imagehash.phash(Image.open(path)), hashed))
    if peer:
        compare(f"Index {kind}", ours, "`imagehash.phash`", peer, faster=FASTER_THAN_PHASH[kind])
    share = f"{sorted(decoding)[ROUNDS // 2] / sorted(ours)[ROUNDS // 2]:.0%} of its rate"
    compare(f"Index {kind}", ours, "decoding alone", decoding, note=share)
    if kind == "camera JPEGs":
        size = (work / "indexed.db").stat().st_size / len(paths) / 1000
        fact(f"Library file, {kind}", f"{size:.1f} KB a photo", "20 KB", size <= 20)


def _decode(path):
    with Image.open(path) as image:
        # A HEIC's thumbnail may be a pixel or two short.
        image.draft("RGB", [side - 2 for side in fitted(image.size, images.SIDE)])
        image.load()


def _decode_raw(path):
    with rawpy.imread(str(path)) as raw:
        preview = raw.extract_thumb()
    if preview.format == rawpy.ThumbFormat.JPEG:
        _decode(io.BytesIO(preview.data))


def _memory(work, sources):
    script = (
        "import sys, cbir; from benchmarks.speed.memory import peak\n"
        "with cbir.Library(sys.argv[1]) as library: library.index(sys.argv[2])\n"
        "print(peak())"
    )
    peaks = []
    for count in (1000, 10_000):
        distinct_copies(sources, work / "files", count)
        (work / "indexed.db").unlink()
        command = [sys.executable, "-c", script, work / "indexed.db", work / "files"]
        peaks.append(float(subprocess.check_output(command)))
    result = f"{peaks[0]:.0f} MB for 1,000; {peaks[1]:.0f} MB for 10,000"
    fact("Memory of the indexing process", result, "no growth", peaks[1] < peaks[0] + 10)


def _rescan(work):
    def walk(folder):
        with os.scandir(folder) as entries:
            for entry in entries:
                walk(entry.path) if entry.is_dir() else entry.stat()

    root = work / "rescanned"
    with Library(work / "rescanned.db") as library:
        if library.status().photos < RESCANNED:
            root.mkdir(exist_ok=True)
            Image.new("RGB", (8, 8)).save(root / "first.png")
            library.index(root)
            for number in range(1, RESCANNED):
                (root / str(number // 100)).mkdir(exist_ok=True)
                path = root / str(number // 100) / f"IMG_{number}.png"
                shutil.copyfile(root / "first.png", path)
                path.with_suffix(".png.json").write_text('{"photoTakenTime": {"timestamp": 1e9}}')
            library.index()

        def rescan(_):
            assert library.index().unchanged == RESCANNED

        ours, bare = times(rescan, range(5)), times(walk, [root] * 5)
    compare(
        f"Rescan {RESCANNED:,} unchanged photos, each with a sidecar (ms in all)",
        ours,
        "`scandir`, `stat`",
        bare,
        at_most=3,
    )
