"""Scoring methods with the search that users get: every photo is a query, and is left out."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from cbir import methods
from cbir.evaluation import metrics
from cbir.evaluation.labelled import Labels, model_to_use, temporary_library
from cbir.jobs import Progress
from cbir.library import Library
from cbir.paths import AnyPath, absolute
from cbir.records import Skipped
from cbir.search.choice import choose
from cbir.search.options import DEFAULT_K, Options, check_options

_RANKS = (1, 2, 3, 4, 5, 7, 10, 15, *range(20, 101, 10))
_TIMED_QUERIES = 100


class Setting(NamedTuple):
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
    by_class: dict[str, float]  # the mAP of each class's queries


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
    subject: bool | AnyPath = False,
    progress: Progress | None = None,
) -> Evaluation:
    """Score searches on a folder in which each subfolder is a class. No library is touched.

    Args:
        by, measure, joint, epsilon: As for `Library.search`. Without the first three, each method
            that needs no turning on is scored, unless it lists only copies.
        every: Score all the measures of each method, and not only its default.
        classes: The subfolders whose photos are queries; by default, all. All are searched.
        subject: As for `Library.index`. Without it, `by="subject"` downloads nothing.
    """
    settings = _settings(
        check_options({"by": by, "measure": measure, "joint": joint, "epsilon": epsilon}), every
    )
    root, progress = absolute(folder), progress or Progress()
    needs_model = any(methods.METHODS[setting.by].model for setting in settings)
    subject = needs_model and model_to_use(subject)
    with temporary_library() as library:
        skipped = library.index(root, subject=subject, progress=progress).skipped
        labels = Labels(library, root)
        queries = labels.queries(classes)
        scores = [score(library, labels, queries, setting, progress) for setting in settings]
    return Evaluation(str(root), len(labels.of), len(labels.sizes), len(queries), scores, skipped)


def _settings(options: Options, every: bool) -> list[Setting]:
    """What to score. Wrong options are refused here, before the wait for indexing."""
    if options.keys() & {"by", "measure", "joint"}:
        method, chosen = choose(options)
        measures = method.measures if every and "measure" not in options else [chosen]
        pairs = [(method, measure) for measure in measures]
    else:
        pairs = [
            (method, measure)
            for method in methods.built_in()
            if not method.confirms  # the photos of a class are no copies
            for measure in method.measures[: None if every else 1]
        ]
    joint, epsilon = options.get("joint"), options.get("epsilon")
    return [
        Setting(method.name, measure.name, joint if measure.joint else None, epsilon)
        for method, measure in pairs
    ]


def score(
    library: Library, labels: Labels, queries: list[int], setting: Setting, progress: Progress
) -> Score:
    search = partial(
        library.search,
        by=setting.by,
        measure=setting.measure,
        joint=setting.joint,
        epsilon=setting.epsilon,
    )
    ranks = [rank for rank in _RANKS if rank < len(labels.of)]
    progress.begin(f"Scoring {setting.by} {setting.measure}", len(queries))
    precisions, found, by_class = [], [], defaultdict(list)
    for query in queries:
        wanted, matches = labels.of[query], search(query, k=len(labels.of)).matches
        hits = np.array([labels.of[match.id] == wanted for match in matches], bool)
        precisions.append(metrics.average_precision(hits, labels.answers(query)))
        by_class[str(wanted)].append(precisions[-1])
        found.append(metrics.found_within(hits, ranks))
        progress.advance()
    answers = np.array([[labels.answers(query)] for query in queries])
    return Score(
        *setting,
        map=float(np.mean(precisions)),
        ms_per_query=median_ms(partial(search, k=DEFAULT_K), queries),
        ranks=ranks,
        recall=np.mean(found / answers, axis=0).tolist(),
        precision=(np.mean(found, axis=0) / ranks).tolist(),
        by_class={name: float(np.mean(by_class[name])) for name in sorted(by_class)},
    )


def median_ms(search: Callable[[int], object], queries: Sequence[int]) -> float:
    """The time for a query, from a sample of them."""
    seconds = []
    for query in queries[:: math.ceil(len(queries) / _TIMED_QUERIES)]:
        began = time.perf_counter()
        search(query)
        seconds.append(time.perf_counter() - began)
    return 1000 * float(np.median(seconds))
