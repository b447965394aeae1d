"""Repeat the experiments of Zachary and Iyengar: the entropy window (EELN) and MRE against L1."""

import random
import shutil
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.paper_output import arguments, save, show
from cbir import images
from cbir.evaluation.labelled import Labels, all_photos, class_of, temporary_library
from cbir.evaluation.plots import line_chart
from cbir.measures.divergence import SMOOTHING
from cbir.measures.histograms import in_chunks
from cbir.paths import absolute

SIZES = (100, 200, 500, *range(1000, 10_000, 1000))
QUERIES = 100
NEIGHBORS = 50
EPSILONS = (0.25, 0.5, 0.75, 1.0, 1.5)
EPSILON = 0.75  # where one must be chosen: it cuts the search by about 2, as the paper's did
# The paper gives no thresholds for its range queries. Ours are those at which each measure finds
# the same share of the right answers, so that a smaller result set is a more precise one.
RECALL = 0.25


def main(argv=None):
    options = arguments(__doc__).parse_args(argv)
    sizes, windows, times = [], [], []
    with TemporaryDirectory() as scratch, temporary_library() as library, threadpool_limits(1):
        copies = absolute(scratch)
        queries, members = [], []
        for photos in grow(library, absolute(options.folder), copies):
            queries = queries or photos[:QUERIES]
            sizes.append(len(photos))
            members.append({photo.id for photo in photos})
            windows.append({epsilon: window(library, queries, epsilon) for epsilon in EPSILONS})
            times.append(plain_scans(library, photos, queries) | searches(library, queries))
        ranges = Ranges(library, Labels(library, copies), queries)
        report_windows(sizes, windows, options.plots)
        report_ranges(sizes, members, ranges, options.plots)
        report_thresholds(ranges, options.plots)
        report_times(sizes, times, options.plots)


def grow(library, folder, copies):
    """Index more and more of the photos, in a seeded random order, and yield them at each size."""
    files = sorted(path for path in folder.glob("*/**/*") if images.is_picture_name(path.name))
    if not files:
        raise SystemExit(f"{folder} has no photos in subfolders.")
    random.Random(0).shuffle(files)
    done = 0
    for size in [*(size for size in SIZES if size < len(files)), len(files)]:
        for number, file in enumerate(files[done:size], done):
            copy = Path(copies, class_of(file, folder), f"{number:07}{file.suffix}")
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(file, copy)
        done = size
        library.index(copies)
        yield list(all_photos(library))


def ids(result):
    return {match.id for match in result.matches}


def window(library, queries, epsilon):
    """How many times fewer photos the window holds, and the share of true neighbors it keeps."""
    compared, kept = [], []
    for query in queries:
        search = partial(library.search, query.id, measure="l1", k=NEIGHBORS)
        exact, narrowed = search(), search(epsilon=epsilon)
        compared.append(narrowed.compared / narrowed.total)
        kept.append(len(ids(exact) & ids(narrowed)) / len(exact.matches))
    return 1 / np.mean(compared), np.mean(kept)


def plain_scans(library, photos, queries):
    """Times in the paper's setting: its formulas, applied to every histogram in memory."""
    photos = sorted(photos, key=lambda photo: photo.entropy)
    entropies = np.array([photo.entropy for photo in photos])
    row_of = {photo.id: row for row, photo in enumerate(photos)}
    histograms = np.array([library.profile(photo.id).histogram for photo in photos], np.float32)
    smoothed = (1 - SMOOTHING) * histograms + SMOOTHING / histograms.shape[1]

    def l1(query, rows=slice(None)):
        own = histograms[row_of[query.id]]
        scan(lambda part: np.abs(part - own).sum(axis=1), histograms[rows])

    def eeln(query):
        edges = entropies.searchsorted([query.entropy - EPSILON, query.entropy + EPSILON])
        l1(query, slice(*edges))

    def mre(query):
        own = smoothed[row_of[query.id]]

        def both_ways(part):
            logs = np.log2(part / own)
            return np.maximum((part * logs).sum(axis=1), -(own * logs).sum(axis=1))

        scan(both_ways, smoothed)

    return {
        "Scan: EELN": milliseconds(eeln, queries),
        "Scan: L1": milliseconds(l1, queries),
        "Scan: MRE": milliseconds(mre, queries),
    }


def scan(distances, histograms):
    """In small parts, or the time to allocate large arrays would swamp that of the formula."""
    return in_chunks(distances, histograms, rows=128).argsort()


def searches(library, queries):
    """Times of the product's search, with its database reads."""
    search = partial(library.search, k=NEIGHBORS)
    queries = [query.id for query in queries]
    return {
        "cbir: EELN": milliseconds(partial(search, measure="l1", epsilon=EPSILON), queries),
        "cbir: L1": milliseconds(partial(search, measure="l1"), queries),
        "cbir: MRE": milliseconds(partial(search, measure="mre"), queries),
    }


def milliseconds(search, queries):
    """Processor time for a query, on average, in the best of three rounds."""
    rounds = []
    for _ in range(3):
        began = time.process_time()
        for query in queries:
            search(query)
        rounds.append(time.process_time() - began)
    return 1000 * min(rounds) / len(queries)


class Ranges:
    """Range queries on the whole library. A result is a mask: a row a query, a column a photo."""

    def __init__(self, library, labels, queries):
        self._library, self._queries = library, queries
        self.columns = {id: column for column, id in enumerate(labels.of)}
        classes = np.array(list(labels.of.values()))
        self._l1, self._mre = self._distances(measure="l1"), self._distances(measure="mre")
        self.right = np.array([classes == labels.of[query.id] for query in queries])
        self.right &= np.isfinite(self._l1)  # a query is not its own answer

    def thresholds(self, recall=RECALL):
        return (np.quantile(distances[self.right], recall) for distances in (self._l1, self._mre))

    def equal_size(self, l1_threshold):
        """The threshold at which MRE gives as many results as L1 does."""
        return np.sort(self._mre, axis=None)[self.l1(l1_threshold).sum() - 1]

    def l1(self, threshold):
        return self._l1 <= threshold

    def mre(self, threshold):
        return self._mre <= threshold

    def eeln(self, threshold):
        return np.isfinite(self._distances(measure="l1", epsilon=EPSILON, max_distance=threshold))

    def _distances(self, **options):
        distances = np.full((len(self._queries), len(self.columns)), np.inf)
        for row, query in zip(distances, self._queries, strict=True):
            for match in self._library.search(query.id, k=len(row), **options).matches:
                row[self.columns[match.id]] = match.distance
        return distances


def share(part, whole):
    """Of the pairs in `whole`, how many are in `part` too."""
    return (part & whole).sum() / max(whole.sum(), 1)


def report_windows(sizes, windows, plots):
    rows = []
    for epsilon in EPSILONS:
        cuts, kept = zip(*(by_epsilon[epsilon] for by_epsilon in windows), strict=True)
        rows.append(
            {
                "`epsilon`": epsilon,
                "Search cut, over all sizes": f"{min(cuts):.2f}–{max(cuts):.2f}",
                f"True neighbors lost, {sizes[0]:,} photos": f"{1 - kept[0]:.1%}",
                f"Lost, {sizes[-1]:,} photos": f"{1 - kept[-1]:.1%}",
            }
        )
    show(f"The window, and the {NEIGHBORS} nearest by L1", rows)
    cuts = {f"epsilon {each}": [at[each][0] for at in windows] for each in EPSILONS}
    lost = {f"epsilon {each}": [100 * (1 - at[each][1]) for at in windows] for each in EPSILONS}
    for name, title, unit, lines in [
        ("first-cut", "How far the window cuts the search", "Photos ÷ photos in the window", cuts),
        (
            "first-lost",
            "True neighbors that the window loses",
            f"% of the {NEIGHBORS} nearest",
            lost,
        ),
    ]:
        save(plots, name, line_chart(title, "Photos", unit, sizes, lines))


def report_ranges(sizes, members, ranges, plots):
    l1_threshold, mre_threshold = ranges.thresholds()
    whole = ranges.l1(l1_threshold), ranges.eeln(l1_threshold), ranges.mre(mre_threshold)
    rows, lines = [], {"L1": [], "EELN": [], "MRE": []}
    for size, photos in zip(sizes, members, strict=True):
        # A range query on a part of the library gives that part of its result on the whole.
        inside = np.array([id in photos for id in ranges.columns])
        l1, eeln, mre = results = [result & inside for result in whole]
        for line, result in zip(lines.values(), results, strict=True):
            line.append(result.sum(axis=1).mean())
        rows.append(
            {"Photos": f"{size:,}"}
            | {f"Results: {name}": f"{line[-1]:.1f}" for name, line in lines.items()}
            | {"EELN's not in L1's": (eeln & ~l1).sum()}
            | {"MRE's also in L1's": f"{share(l1, mre):.0%}"}
        )
    show(f"Range queries: L1 ≤ {l1_threshold:.2f}, MRE ≤ {mre_threshold:.2f} bits", rows)
    save(plots, "first-sizes", line_chart("Result sets", "Photos", "Mean size", sizes, lines))
    show(
        "What the results hold, in the whole library",
        [
            {
                "Method": name,
                "Precision": f"{share(ranges.right, result):.1%}",
                "Recall": f"{share(result, ranges.right):.1%}",
                "Queries with fewer results than L1": f"{fewer(result, whole[0]):.0%}",
            }
            for name, result in zip(lines, whole, strict=True)
        ],
    )


def fewer(result, l1):
    """The share of queries with a smaller result than L1's, among those for which L1 finds any."""
    return share(result.sum(axis=1) < l1.sum(axis=1), l1.any(axis=1))


def report_thresholds(ranges, plots):
    l1_threshold, mre_threshold = ranges.thresholds()
    rules = {f"Both find {recall:.0%}": ranges.thresholds(recall) for recall in (0.1, RECALL, 0.5)}
    rules["Equal sizes"] = l1_threshold, ranges.equal_size(l1_threshold)
    for factor in (0.85, 0.75):
        rules[f"MRE's × {factor}"] = l1_threshold, factor * mre_threshold
    rows = []
    for rule, (l1_limit, mre_limit) in rules.items():
        l1, mre = ranges.l1(l1_limit), ranges.mre(mre_limit)
        rows.append(
            {
                "Thresholds": rule,
                "L1 ≤": f"{l1_limit:.2f}",
                "MRE ≤": f"{mre_limit:.2f}",
                "Size, MRE ÷ L1": f"{mre.sum() / l1.sum():.2f}",
                "Queries with fewer results": f"{fewer(mre, l1):.0%}",
                "MRE's also in L1's": f"{share(l1, mre):.0%}",
                "L1's also in MRE's": f"{share(mre, l1):.0%}",
            }
        )
    show("MRE against L1 under other thresholds", rows)
    l1, limits = ranges.l1(l1_threshold), np.linspace(0.3, 1.7, 29) * mre_threshold
    lines = {
        "MRE's also in L1's": [100 * share(l1, ranges.mre(limit)) for limit in limits],
        "L1's also in MRE's": [100 * share(ranges.mre(limit), l1) for limit in limits],
    }
    title = f"Overlap of MRE with L1 ≤ {l1_threshold:.2f}"
    save(plots, "first-overlap", line_chart(title, "MRE's threshold, bits", "%", limits, lines))


def report_times(sizes, times, plots):
    rows = [
        {"Photos": f"{size:,}"} | {name: f"{ms:.2f}" for name, ms in at.items()}
        for size, at in zip(sizes, times, strict=True)
    ]
    show("Milliseconds of processor time for a query", rows)
    lines = {name: [at[name] for at in times] for name in times[0]}
    save(plots, "first-times", line_chart("Run time", "Photos", "ms for a query", sizes, lines))


if __name__ == "__main__":
    main()
