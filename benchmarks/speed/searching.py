"""`Library.search` and `cbir search`, beside FAISS and beside each other."""

import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from itertools import cycle

import faiss
import numpy as np

from benchmarks.speed import libraries
from benchmarks.speed.indexing import distinct_copies
from benchmarks.speed.table import compare, fact, times
from cbir import images
from cbir.measures.histograms import TOTAL
from cbir.methods import METHODS
from cbir.store import vectors

K = 50
QUERIES = range(1, libraries.QUERIES + 1)
FLAT = "FAISS flat L1"
TARGETS_FROM = 100_000  # photos; in a smaller library a search is mostly fixed costs
FASTER = {"color": 10, "look": 4, "others": 1}  # the targets, beside FAISS
MOST_MEMORY = 2000  # MB, with every method and measure, up to a million photos

_READ_BLOBS = """
import sqlite3, sys, numpy, PIL.Image
db = sqlite3.connect(sys.argv[1])
(first,) = db.execute("SELECT id << 32 FROM descriptors WHERE name = ?", [sys.argv[2]]).fetchone()
rows = db.execute("SELECT vector FROM vectors WHERE key BETWEEN ? AND ?", [first, first + 2**32])
numpy.frombuffer(b"".join(vector for (vector,) in rows), numpy.uint8)
"""
_EVICT = "import os, sys; os.posix_fadvise(os.open(sys.argv[1], 0), 0, 0, os.POSIX_FADV_DONTNEED)"


def stored(library, by, dtype):
    """All of a descriptor's vectors; a photo's row is its id less one."""
    ids = np.arange(1, library.status().photos + 1)
    with library._database.reading() as db:
        joined = b"".join(piece for _, piece in vectors.read(db, vectors.active(db, by), ids))
    return np.frombuffer(joined, dtype).reshape(len(ids), -1)


def target(library, **goal):
    return goal if library.status().photos >= TARGETS_FROM else {}


def searches(library, ids=QUERIES, **options):
    library.search(QUERIES.stop, **options)  # loads the rows, and is none of the queries
    return times(lambda id: library.search(id, k=K, **options), ids, warm=False)


def color_beside_faiss(library, ids=QUERIES, hnsw=False):
    """Returns FAISS's times, which the other searches stand beside too."""
    histograms = stored(library, "color", np.uint16) / np.float32(TOTAL)
    flat = faiss.IndexFlat(histograms.shape[1], faiss.METRIC_L1)
    flat.add(histograms)
    answers = {}

    def ask_flat(id):
        answers[id] = flat.search(histograms[id - 1 : id], K + 1)[0][0]

    theirs = times(ask_flat, ids)
    time.sleep(0.5)  # FAISS's threads keep spinning for a while
    with library._database.reading() as db:
        db.execute("SELECT max(width) FROM photos").fetchall()  # into the system's file cache
    ours = searches(library, ids, by="color")
    same = 0
    for id in ids:  # distances are compared, since FAISS breaks ties in its own way
        rows = [match.id - 1 for match in library.search(id, by="color", k=K).matches]
        true = np.abs(histograms[rows] - histograms[id - 1]).sum(axis=1)
        same += np.allclose(true, answers[id][1:], atol=1e-5)
    note = f"{same} of {len(ids)} answers the same"
    goal = target(library, faster=FASTER["color"])
    compare("`color` `l1`", ours, FLAT, theirs, note=note, **goal)
    if hnsw:
        _hnsw(histograms, answers, ours)
    return theirs


def from_disk(library, flat):
    """The rows are in memory, but each match's path has to be read from the disk."""
    # Closing any handle of a file drops this process's SQLite locks, so another process does it.
    subprocess.run([sys.executable, "-c", _EVICT, library.path], check=True)
    compare("`color` `l1`, file not in the cache", searches(library, by="color"), FLAT, flat)


def _hnsw(histograms, answers, ours):
    graph = faiss.IndexHNSWFlat(histograms.shape[1], 16, faiss.METRIC_L1)
    graph.hnsw.efSearch = 2 * K
    (built,) = times(graph.add, [histograms], warm=False)
    recalls = {}

    def ask(id):
        recalls[id] = np.mean(
            graph.search(histograms[id - 1 : id], K + 1)[0] <= answers[id][-1] + 1e-6
        )

    theirs = times(ask, answers)
    note = f"its recall {np.mean(list(recalls.values())):.1%}, built in {built / 1000:.0f} s"
    compare("`color` `l1`", ours, "FAISS HNSW", theirs, note=note)


def methods(library, flat, every):
    """Each method. Of the histograms' other measures, each one, or else the slowest."""
    goal = target(library, faster=FASTER["look"])
    compare("`look`", searches(library, by="look"), FLAT, flat, **goal)
    # These queries have no copies, so the search goes on to the end, and that is work on pixels.
    compare("`copy`, finding nothing", searches(library, by="copy"), FLAT, flat)
    goal = target(library, faster=FASTER["others"])
    for by in ("color", "pattern"):
        for joint in (False, True):
            timed = {
                f"`{by}` `{measure}`": searches(library, by=by, measure=measure)
                for measure in (each.name for each in METHODS[by].measures if each.joint == joint)
                if (by, measure) != ("color", "l1")
            }
            if not every:
                slowest = max(timed, key=lambda name, timed=timed: np.median(timed[name]))
                timed = {f"{slowest}, the slowest of {len(timed)}": timed[slowest]}
            for name, ours in timed.items():
                compare(name, ours, FLAT, flat, **goal)
    if every:
        compare(
            "`pattern` `nmi`, Parzen", searches(library, measure="nmi", joint="parzen"), FLAT, flat
        )


def variations(library, work):
    for by in ("look", "color"):
        plain = searches(library, by=by)
        for name, options in {
            "in a folder": {"folder": libraries.root_of(work) / "2010"},
            "between dates": {"after": "2008-01-01", "before": "2018-01-01"},
            "with 3 more examples": {"like": [41, 45], "unlike": [49]},
        }.items():
            ours = searches(library, by=by, **options)
            compare(f"`{by}` {name}", ours, f"plain `{by}`", plain, at_most=2)
    pictures = [images.open_thumbnail(library.thumbnail(id)) for id in QUERIES]
    whole = times(library.search, pictures)
    part = times(lambda picture: library.search(picture, region=(0.2, 0.2, 0.7, 0.8)), pictures)
    compare("`look` by a region", part, "by the whole picture", whole, at_most=2)
    rng = np.random.default_rng(0)
    palettes = [[f"#{rng.bytes(3).hex()}" for _ in range(1 + id % 5)] for id in QUERIES]
    by_colors = times(lambda colors: library.search(colors=colors), palettes)
    compare("1 to 5 `colors`", by_colors, "plain `look`", searches(library), at_most=2)


def switching(library):
    """In the largest libraries, the two methods push each other's rows out of memory."""

    def both(id):
        library.search(id, by="color")
        library.search(id, by="look")

    apart = np.add(searches(library, by="color"), searches(library, by="look"))
    compare("`color` and then `look`", times(both, QUERIES[:5]), "each by itself", apart)


def while_changing(library, work, sources):
    folder = work / "added"
    try:
        for by in ("look", "color"):
            idle, first = searches(library, by=by), []
            for number in range(10):
                distinct_copies(sources[number:], folder, 1)[0].rename(folder / f"{number}.jpg")
                library.index(folder)
                first += times(partial(library.search, by=by), [number + 1], warm=False)
            compare(f"First `{by}` after a photo is added", first, "idle", idle, at_most=3)
            library.remove_folder(folder)
            distinct_copies(sources, folder, 1000)
            during = _during(library, folder, by)
            compare(f"`{by}` during indexing", during, "idle", idle, at_most=3)
    finally:
        library.remove_folder(folder)
        shutil.rmtree(folder)


def _during(library, folder, by):
    taken, ids = [], cycle(QUERIES)
    with ThreadPoolExecutor(1) as background:
        indexing = background.submit(library.index, folder)
        while not wait([indexing], timeout=0.05).done:
            taken += times(lambda id: library.search(id, by=by), [next(ids)], warm=False)
    assert indexing.result().added
    return taken


def cold_start(path, query):
    def run(command):
        subprocess.run([sys.executable, *command], check=True, capture_output=True)

    for by in ("look", "color"):
        ours = times(run, [["-m", "cbir", "search", query, "--db", path, "--by", by]] * 5)
        floor = times(run, [["-c", _READ_BLOBS, path, by]] * 5)
        compare(f"`cbir search --by {by}`, cold", ours, "imports and blobs", floor, at_most=2)


def footprint(path, photos):
    command = [sys.executable, "-m", "benchmarks.speed.memory", path]
    default, every, again = map(float, subprocess.check_output(command).split())
    small, large = (min(200 + photos * kilobytes / 1000, MOST_MEMORY) for kilobytes in (3, 7))
    for name, used, allowed, note in (
        ("Memory, default search", default, small, ""),
        ("Memory, every measure", again, large, f" ({every:,.0f} after the first of two rounds)"),
    ):
        fact(name, f"{used:,.0f} MB{note}", f"{allowed:,.0f} MB", used <= allowed)
    each = path.stat().st_size / photos / 1000
    fact("Library file", f"{each:.1f} KB a photo", "20 KB", each <= 20)
