"""A search from end to end: examples, window, nearest rows, rerank, matches."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from sqlite3 import Connection

import numpy as np

from cbir import descriptors
from cbir.descriptors.base import Descriptor, Rerank, Shortlist
from cbir.descriptors.color import COLOR
from cbir.errors import BadOption, Unavailable
from cbir.measures.base import Array, Measure
from cbir.measures.histograms import blend_histograms, entropy
from cbir.measures.palette import Palette
from cbir.records import Match, Result
from cbir.search.examples import Example, Examples, Query, thumbnail_of
from cbir.search.memory import Memory, Outdated
from cbir.search.nearest import Candidates, Ranking
from cbir.search.options import Options, read_colors
from cbir.search.selection import MOST_ENTROPY, Selection, folder_table
from cbir.store import folders, photos, vectors
from cbir.store.database import Database
from cbir.store.vectors import VectorSet

MOST_EXAMPLES = 50
_UNLIKE_WEIGHT = 0.4  # of all the unlike examples together; the others weigh 1


@dataclass(frozen=True)
class _Question:
    measure: Measure
    entropy: float | None
    examples: list[Example]

    @property
    def sole_example(self) -> Example | None:
        return self.examples[0] if len(self.examples) == 1 else None


def method(db: Connection, by: str) -> tuple[Descriptor, VectorSet | None]:
    """A descriptor as this library has it, and the edition of its vectors, if any were made."""
    edition = vectors.active(db, by)
    descriptor = descriptors.load(by, edition.model if edition else None)
    if edition and edition.version != descriptor.version:
        remedy = "Run `cbir index`" if edition.version < descriptor.version else "Upgrade cbir"
        raise Unavailable(f"Another version of cbir described these photos by {by}. {remedy}.")
    return descriptor, edition


class Engine:
    def __init__(self, database: Database, examples: Examples) -> None:
        self._database, self._examples = database, examples
        self._memory = Memory()

    def search(
        self, query: Query | None, like: Sequence[Query], unlike: Sequence[Query], options: Options
    ) -> Result:
        while True:
            with suppress(Outdated), self._database.reading() as db:
                return self._search(db, query, like, unlike, options)

    def _search(
        self,
        db: Connection,
        query: Query | None,
        like: Sequence[Query],
        unlike: Sequence[Query],
        options: Options,
    ) -> Result:
        by, measure = options.method()
        keywords = options.measure_keywords(measure)
        descriptor, edition = method(db, by)
        if options.colors is None:
            examples, weights = self._open(db, query, like, unlike, options)
            vector, bits = _combine(db, descriptor, edition, examples, weights)
            question = _Question(descriptor.measures[measure](vector, **keywords), bits, examples)
        elif query is not None or like or unlike or options.region or options.epsilon is not None:
            raise BadOption("A search by colors takes no picture, region or epsilon.")
        else:
            question = _Question(Palette(read_colors(options.colors)), None, [])

        selection = _select(db, options, question.entropy if descriptor.windowed else None)
        blocks = []
        if edition:
            blocks = self._memory.blocks(
                db, edition, descriptor.dtype, selection.low, selection.high
            )
        candidates = Candidates(blocks, selection)
        total = photos.count(db)
        matches = _matches(db, candidates, question, descriptor.rerank, options, total)
        pending = total - (vectors.described(db, edition) if edition else 0)
        return Result(matches, len(candidates), total, pending, by, measure, question.entropy)

    def _open(
        self,
        db: Connection,
        query: Query | None,
        like: Sequence[Query],
        unlike: Sequence[Query],
        options: Options,
    ) -> tuple[list[Example], Array]:
        """The examples and their weights."""
        if not all(isinstance(examples, list | tuple) for examples in (like, unlike)):
            raise BadOption("like and unlike take lists of pictures.")
        if query is None and (options.region or not like):
            raise BadOption("Give a picture to search with, or some colors.")
        if len(like) + len(unlike) > MOST_EXAMPLES:
            raise BadOption(f"Give at most {MOST_EXAMPLES} like and unlike examples.")
        liked = [] if query is None else [self._examples.open(db, query, options.region)]
        liked += [self._examples.open(db, other) for other in like]
        disliked = [self._examples.open(db, other) for other in unlike]
        weights = [1 / len(liked) for _ in liked] + [-_UNLIKE_WEIGHT / len(unlike) for _ in unlike]
        return liked + disliked, np.array(weights)


def _combine(
    db: Connection,
    descriptor: Descriptor,
    edition: VectorSet | None,
    examples: list[Example],
    weights: Array,
) -> tuple[Array, float]:
    """One vector and one entropy for all the examples."""
    if len(examples) == 1:
        return examples[0].vector(db, descriptor, edition), examples[0].entropy
    if descriptor.blend is None:
        raise BadOption(
            f"A search by {descriptor.name} takes one picture. Leave out like and unlike."
        )
    own = np.stack([example.vector(db, descriptor, edition) for example in examples])
    colors = np.stack([example.vector(db, *method(db, COLOR.name)) for example in examples])
    return descriptor.blend(own, weights), float(entropy(blend_histograms(colors, weights)))


def _select(db: Connection, options: Options, bits: float | None) -> Selection:
    """Without `epsilon` the window is the whole axis: only that is sure to hold the answer."""
    earliest, latest = (photos.seconds(moment) if moment else None for moment in options.period())
    selection = Selection(earliest=earliest, latest=latest)
    if options.epsilon is not None and bits is not None:
        low, high = max(bits - options.epsilon, 0), min(bits + options.epsilon, MOST_ENTROPY)
        selection = replace(selection, low=low, high=high)
    if options.folder is not None:
        inside = folders.ids_below(db, folders.resolve(db, options.folder))
        selection = replace(selection, folders=folder_table(inside))
    return selection


def _matches(
    db: Connection,
    candidates: Candidates,
    question: _Question,
    rerank: Rerank | None,
    options: Options,
    total: int,
) -> list[Match]:
    count = options.count(total)
    within = math.inf if options.max_distance is None else options.max_distance
    left_out = [example.left_out for example in question.examples if example.left_out]
    identical: list[int] = []
    if rerank is None:
        ranking = candidates.nearest(question.measure, count + len(left_out), within)
        ranking = ranking.without(left_out)
    else:
        if (example := question.sole_example) and example.digest:
            identical = photos.with_digest(db, example.digest)
        needed = rerank.shortlist if rerank.confirms else max(rerank.shortlist, count)
        ranking = candidates.nearest(question.measure, needed + len(left_out) + len(identical))
        ranking = _rerank(db, candidates, question, rerank, ranking.without(left_out), identical)
        ranking = ranking[ranking.distances <= within]
    ids, distances = ranking.ids[:count].tolist(), ranking.distances[:count].tolist()
    matches = list(map(Match, ids, photos.paths(db, ids), distances))
    if rerank and rerank.confirms:
        twins = set(identical)
        matches = [replace(m, kind="identical" if m.id in twins else "same") for m in matches]
    return matches


def _rerank(
    db: Connection,
    candidates: Candidates,
    question: _Question,
    rerank: Rerank,
    ranking: Ranking,
    identical: list[int],
) -> Ranking:
    """Identical files, then the shortlist in its new order, then the rest in its old one."""
    is_identical = np.isin(ranking.ids, identical)
    first, others = ranking[is_identical], ranking[~is_identical]
    first = replace(first, distances=np.zeros(len(first)))
    head, tail = others[: rerank.shortlist], others[rerank.shortlist :]
    if not len(head):
        return first
    distances = rerank.distances(
        Shortlist(
            query=question.measure.query,
            vectors=candidates.vectors(head.positions),
            distances=head.distances,
            query_image=lambda: question.examples[0].working.image,
            thumbnail=lambda row: thumbnail_of(db, int(head.ids[row])),
        )
    )
    reranked = replace(head, distances=distances)[np.argsort(distances, kind="stable")]
    if rerank.confirms:
        return first + reranked[np.isfinite(reranked.distances)]
    # Shifted, so that distances keep rising past the end of the shortlist.
    beyond = reranked.distances[-1] + (tail.distances - head.distances[-1])
    return first + reranked + replace(tail, distances=beyond)
