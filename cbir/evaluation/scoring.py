"""Scoring methods with the search that users get: every photo is a query, and is left out."""

import math
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from cbir.descriptors import METHODS, OPTIONAL
from cbir.evaluation import metrics
from cbir.evaluation.labelled import Labels, temporary_library
from cbir.jobs import Progress
from cbir.library import Library
from cbir.measures import JOINT_MEASURES
from cbir.paths import AnyPath, absolute
from cbir.records import Skipped
from cbir.search.options import DEFAULT_K, Options

_RANKS = (1, 2, 3, 4, 5, 7, 10, 15, *range(20, 101, 10))
_TIMED_QUERIES = 100


class Method(NamedTuple):
    by: str
    measure: str
    joint: str | None = None
    epsilon: float | None = None


@dataclass(frozen=True)
class Score:
    by: str
    measure: str
    joint: str | None
    epsilon: float | None
    map: float  # mean average precision, over the whole ranking
    ms_per_query: float  # the median, for 50 matches
    ranks: list[int]  # l, for the two lists below
    recall: list[float]  # RC(l)
    precision: list[float]  # PR(l)


@dataclass(frozen=True)
class Evaluation:
    folder: str
    photos: int
    classes: int
    queries: int
    scores: list[Score]
    skipped: list[Skipped]


def evaluate(
    folder: AnyPath,
    *,
    by: str | None = None,
    measure: str | None = None,
    joint: str | None = None,
    epsilon: float | None = None,
    every: bool = False,
    classes: Collection[str] | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Score searches on a folder in which each subfolder is a class. No library is touched.

    Args:
        by, measure, joint, epsilon: As for `Library.search`. Without the first three, each method
            that needs no turning on is scored.
        every: Score all the measures of each method, and not only its default.
        classes: The subfolders whose photos are queries; by default, all. All are searched.
    """
    methods = _methods(Options(by, measure, joint=joint, epsilon=epsilon), every)
    return compare(folder, methods, classes, progress)


def compare(
    folder: AnyPath,
    methods: Sequence[Method],
    classes: Collection[str] | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """`evaluate`, for any list of methods."""
    root, progress = absolute(folder), progress or Progress()
    subject = any(method.by == "subject" for method in methods)
    with temporary_library() as library:
        skipped = library.index(root, subject=subject, progress=progress).skipped
        labels = Labels(library, root)
        queries = labels.queries(classes)
        scores = [_score(library, labels, queries, method, progress) for method in methods]
    return Evaluation(str(root), len(labels.of), len(labels.sizes), len(queries), scores, skipped)


def _methods(options: Options, every: bool) -> list[Method]:
    """What to score. Wrong options are refused here, before the wait for indexing."""
    if options.by or options.measure or options.joint:
        by, measure = options.method()
        options.measure_keywords(measure)
        names = METHODS[by] if every and not options.measure else [measure]
        pairs = [(by, name) for name in names]
    else:
        pairs = [
            (by, name)
            for by, measures in METHODS.items()
            for name in (measures if every else measures[:1])
            if by not in OPTIONAL
        ]
    return [
        Method(by, name, options.joint if name in JOINT_MEASURES else None, options.epsilon)
        for by, name in pairs
    ]


def _score(
    library: Library, labels: Labels, queries: list[int], method: Method, progress: Progress
) -> Score:
    search = partial(
        library.search,
        by=method.by,
        measure=method.measure,
        joint=method.joint,
        epsilon=method.epsilon,
    )
    ranks = [rank for rank in _RANKS if rank < len(labels.of)]
    timed = queries[:: math.ceil(len(queries) / _TIMED_QUERIES)]
    progress.begin(f"Scoring {method.by} {method.measure}", len(queries) + len(timed))
    precisions, found, seconds = [], [], []
    for query in queries:
        wanted, matches = labels.of[query], search(query, k=len(labels.of)).matches
        hits = np.array([labels.of[match.id] == wanted for match in matches], bool)
        precisions.append(metrics.average_precision(hits, labels.answers(query)))
        found.append(metrics.found_within(hits, ranks))
        progress.advance()
    for query in timed:
        began = time.perf_counter()
        search(query, k=DEFAULT_K)
        seconds.append(time.perf_counter() - began)
        progress.advance()
    answers = np.array([[labels.answers(query)] for query in queries])
    return Score(
        *method,
        map=float(np.mean(precisions)),
        ms_per_query=1000 * float(np.median(seconds)),
        ranks=ranks,
        recall=np.mean(found / answers, axis=0).tolist(),
        precision=(np.mean(found, axis=0) / ranks).tolist(),
    )
