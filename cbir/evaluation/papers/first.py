"""Zachary and Iyengar's experiments: the entropy window (EELN) and MRE, against L1.

Each array has a row for each query and a column for each photo, and a set of results is such a
mask. The columns are in a random order, so the first of them are a smaller library.
"""

import math
from functools import partial

import numpy as np

from cbir.evaluation.labelled import Labels
from cbir.evaluation.metrics import average_precision
from cbir.evaluation.papers.scans import plain_scans
from cbir.evaluation.papers.writing import Report, written
from cbir.evaluation.plots import line_chart
from cbir.evaluation.scoring import median_ms
from cbir.jobs import Progress
from cbir.library import Library
from cbir.measures.base import Array

SIZES = (100, 200, 500, 1000, 2000, 5000, 10_000)
EPSILONS = (0.1, 0.25, 0.5, 0.75, 1, 1.5, 2)
NEIGHBORS = 50
CLAIMED_CUTS, CLAIMED_OVERLAP = (1.63, 2.63), 0.85
# The paper gives no thresholds for its range queries. Ours are those at which each measure finds
# the same share of the right answers, so that a smaller result set is a more precise one.
RECALL = 0.25
_ALL = slice(None)


def repeat(library: Library, labels: Labels, queries: list[int], progress: Progress) -> Report:
    run = Run(library, labels, queries, progress)
    text = written("first.md", run=run, epsilons=EPSILONS, share=share, smaller=smaller)
    return Report(text, _charts(run))


class Run:
    """Every query's distance from every photo, by cbir's own search, and what follows from them."""

    def __init__(self, library: Library, labels: Labels, queries: list[int], progress: Progress):
        self.sizes = [*(size for size in SIZES if size < len(labels.of)), len(labels.of)]
        self.neighbors = min(NEIGHBORS, len(labels.of) - 1)
        column_of = {id: column for column, id in enumerate(labels.of)}
        own, names = [column_of[id] for id in queries], np.array([*labels.of.values()], object)
        self.classes = {name: names[own] == name for name in sorted(set(names[own]))}
        self.right = names[own, None] == names
        self.right[range(len(own)), own] = False  # a query is not its own answer

        histograms = np.array([library.profile(id).histogram for id in labels.of], np.float32)
        entropies = np.array([library.photo(id).entropy for id in labels.of])
        self.gaps = np.abs(entropies[own, None] - entropies)
        # The paper states no epsilon, so ours is the one that cuts the search most as its did.
        self.epsilon = min(EPSILONS, key=lambda each: abs(self.cut(each) - sum(CLAIMED_CUTS) / 2))
        self.scan_ms = [
            plain_scans(histograms[:n], entropies[:n], self.epsilon) for n in self.sizes
        ]

        searches = {
            "EELN": partial(library.search, measure="l1", epsilon=self.epsilon),
            "L1": partial(library.search, measure="l1"),
            "MRE": partial(library.search, measure="mre"),
        }
        self.distances = {name: np.full(self.gaps.shape, np.inf) for name in searches}
        for name, search in searches.items():
            progress.begin(f"Searching by {name}", len(queries))
            for row, query in zip(self.distances[name], queries, strict=True):
                matches = search(query, k=len(row)).matches
                row[[column_of[match.id] for match in matches]] = [m.distance for m in matches]
                progress.advance()
        self.search_ms = {name: median_ms(search, queries) for name, search in searches.items()}
        l1, mre = self.thresholds(RECALL)
        self.limits = {"EELN": l1, "L1": l1, "MRE": mre}
        self.results = {name: self.distances[name] <= self.limits[name] for name in searches}
        self.dropped = self.results["L1"] & ~self.results["EELN"]

    def verdicts(self) -> dict[str, bool | None]:
        """Whether each claim holds; None where the folder gives nothing to measure."""
        (eeln, l1, mre), ms = self.results.values(), self.scan_ms[-1]
        kept, dropped = share(self.right, eeln), share(self.right, self.dropped)
        return {
            "cut": CLAIMED_CUTS[0] <= self.cut(self.epsilon) <= CLAIMED_CUTS[1],
            "subset": not (eeln & ~l1).any(),
            # Most of what is dropped must be wrong, and more of it than of what is kept.
            "unlike": None if math.isnan(kept + dropped) else dropped < min(kept, 0.5),
            "overlap": share(l1, mre) >= CLAIMED_OVERLAP,
            "smaller": smaller(mre, l1) == 1,
            # Below the paper's smallest library, times are those of calling a function.
            "fastest": None if self.sizes[-1] < SIZES[0] else ms["EELN"] < ms["L1"] < ms["MRE"],
        }

    def cut(self, epsilon: float, size: int | None = None, rows: Array | slice = _ALL) -> float:
        """How many times fewer photos the windows hold than the library does."""
        inside = self.gaps[rows, :size] <= epsilon
        return float(inside.size / max(inside.sum(), 1))

    def lost(self, epsilon: float, size: int | None = None) -> float:
        """The share of the nearest photos by L1 that lie outside the window."""
        nearest = self.distances["L1"][:, :size].argsort()[:, : self.neighbors]
        return float((np.take_along_axis(self.gaps, nearest, axis=1) > epsilon).mean())

    def average_precisions(self, method: str, epsilon: float = math.inf) -> Array:
        distances = np.where(self.gaps <= epsilon, self.distances[method], np.inf)
        hits = np.take_along_axis(self.right & np.isfinite(distances), distances.argsort(), axis=1)
        return np.array([*map(average_precision, hits, self.right.sum(axis=1))])

    def thresholds(self, recall: float) -> list[float]:
        """Those at which L1 and MRE each find this share of the right answers."""
        return [float(np.quantile(self.distances[by][self.right], recall)) for by in ("L1", "MRE")]

    def other_thresholds(self) -> dict[str, list[float]]:
        l1, mre = self.thresholds(RECALL)
        as_many = np.sort(self.distances["MRE"], axis=None)[self.results["L1"].sum() - 1]
        return (
            {f"Both find {recall:.0%}": self.thresholds(recall) for recall in (0.1, RECALL, 0.5)}
            | {"Equal sizes": [l1, as_many]}
            | {f"MRE's × {factor}": [l1, factor * mre] for factor in (0.85, 0.75)}
        )


def share(part: Array, whole: Array) -> float:
    """Of what is in `whole`, how much is in `part` too."""
    return float(part[whole].mean()) if whole.any() else math.nan


def smaller(result: Array, l1: Array) -> float:
    """The share of queries with fewer results than L1's, among those for which L1 finds any."""
    return share(result.sum(axis=1) < l1.sum(axis=1), l1.sum(axis=1) > 0)


def _charts(run: Run) -> dict[str, str]:
    sizes, bits = run.sizes, "epsilon, bits"
    cuts = {f"{n:,} photos": [run.cut(each, n) for each in EPSILONS] for n in sizes}
    lost = {f"{n:,} photos": [100 * run.lost(each, n) for each in EPSILONS] for n in sizes}
    sets = {by: [run.results[by][:, :n].sum(axis=1).mean() for n in sizes] for by in run.results}
    times = {by: [ms[by] for ms in run.scan_ms] for by in run.results}
    return {
        "plots/first-cut.svg": line_chart("Search cut", bits, "Photos ÷ window", EPSILONS, cuts),
        "plots/first-lost.svg": line_chart("True neighbors lost", bits, "%", EPSILONS, lost),
        "plots/first-sizes.svg": line_chart("Result sets", "Photos", "Mean size", sizes, sets),
        "plots/first-times.svg": line_chart("Plain scans", "Photos", "ms a query", sizes, times),
    }
