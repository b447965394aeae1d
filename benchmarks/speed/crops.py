"""Searching a library in which every row is a real crop, with no query asked twice."""

import numpy as np

from benchmarks.speed.searching import FASTER, FLAT, color_beside_faiss, searches, target
from benchmarks.speed.table import compare, heading

QUERIES = 100  # of each search


def run(library):
    photos = library.status().photos
    heading(f"{photos:,} real crops")
    others = {"`look`": ({"by": "look"}, FASTER["look"])} | {
        f"`{by}` `{measure}`": ({"by": by, "measure": measure}, FASTER["others"])
        for by in ("color", "pattern")
        for measure in ("mi", "nmi")
    }
    drawn = np.random.default_rng(0).choice(photos, (1 + len(others), QUERIES), replace=False)
    first, *later = (drawn + 1).tolist()
    flat = color_beside_faiss(library, first)
    for ids, (name, (options, faster)) in zip(later, others.items(), strict=True):
        ours = searches(library, ids, **options)
        compare(name, ours, FLAT, flat, **target(library, faster=faster))
