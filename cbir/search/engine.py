"""A search from end to end: query, selection, nearest rows, rerank, matches."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from cbir.measures.base import Shortlist
from cbir.methods.base import Rerank
from cbir.records import Match, Result
from cbir.search import notebook
from cbir.search.best_version import Judge
from cbir.search.copies import Copies, CopySearch
from cbir.search.examples import ExampleReader, PictureSource
from cbir.search.memory import Memory, Outdated
from cbir.search.nearest import Nearest, Ranking, nearest
from cbir.search.options import DEFAULT_K, Options
from cbir.search.queries import Target, query_of
from cbir.search.selection import Selection, select
from cbir.store import photos, vectors
from cbir.store.database import Database


class _Found(NamedTuple):
    matches: list[Match]
    strong: int
    compared: int


class Engine:
    def __init__(self, database: Database, reader: ExampleReader) -> None:
        self._database, self._reader = database, reader
        self._memory = Memory()
        self._judge = Judge(reader.workers)

    def search(
        self,
        picture: PictureSource | None,
        like: Sequence[PictureSource],
        unlike: Sequence[PictureSource],
        options: Options,
    ) -> Result:
        while True:
            with suppress(Outdated), self._database.reading() as db:
                query = query_of(db, self._reader, picture, like, unlike, options)
                return self._search(db, query.target(db, options), options)

    def _search(self, db: Connection, target: Target, options: Options) -> Result:
        method, vector_set = target.stored
        total = photos.count(db)
        within = options.get("max_distance")
        count = max(
            min(int(options.get("k") or (DEFAULT_K if within is None else total)), total), 1
        )
        selection = select(db, options, target.entropy if method.windowed else None)
        limit = math.inf if within is None else within
        example, remark = target.sole_example, target.remark
        if example and method.confirms:
            copies = CopySearch(db, self._memory, selection, example).thorough(self._judge)
            matches = [match for match in _as_matches(db, copies, count) if match.distance <= limit]
            strong, compared, remark = len(matches), copies.compared, copies.remark
        else:
            matches, strong, compared = self._matches(db, target, selection, count, limit)
            if example and options.get("copies_first"):
                copies = CopySearch(db, self._memory, selection, example).quick()
                leading = _as_matches(db, copies, count)
                strong = min(len(_led_by(leading, matches[:strong])), count)
                matches = _led_by(leading, matches)[:count]
        pending = total - (vectors.described(db, vector_set) if vector_set else 0)
        return Result(
            matches=matches,
            strong=strong,
            compared=compared,
            total=total,
            pending=pending,
            by=method.name,
            measure=target.named.name,
            entropy=target.entropy,
            remark=remark,
            as_html=partial(notebook.as_html, self._database.path),
        )

    def _matches(
        self, db: Connection, target: Target, selection: Selection, count: int, limit: float
    ) -> _Found:
        blocks = self._memory.blocks(db, target.stored, selection.low, selection.high)
        left_out = [example.left_out for example in target.examples if example.left_out]
        rerank, example = target.rerank, target.sole_example
        identical: list[int] = []
        if rerank is None:
            found = nearest(blocks, target.measure, selection, count + len(left_out), limit)
            ranking = found.ranking.without(left_out)
        else:
            if example and example.digest:
                identical = photos.with_digest(db, example.digest)
            needed = max(rerank.shortlist, count) + len(left_out) + len(identical)
            found = nearest(blocks, target.measure, selection, needed)
            ranking = _rerank(db, target, rerank, found, left_out, identical)
            ranking = ranking[ranking.distances <= limit]
        ranking = ranking[:count]
        matches = photos.matches(db, ranking.ids.tolist(), ranking.distances.tolist())
        judged = ranking.distances
        if target.judge and matches:
            judged = target.judge.distances(found.vectors(ranking.positions))
        return _Found(matches, target.named.strong.count(judged), found.compared)


def _as_matches(db: Connection, copies: Copies, count: int) -> list[Match]:
    ids = list(copies.distances)[:count]
    return [
        replace(match, kind="same" if match.distance else "identical", best=match.id == copies.best)
        for match in photos.matches(db, ids, [copies.distances[id] for id in ids])
    ]


def _led_by(copies: list[Match], others: list[Match]) -> list[Match]:
    ids = {copy.id for copy in copies}
    leading = [replace(copy, distance=0.0) for copy in copies]
    return leading + [match for match in others if match.id not in ids]


def _rerank(
    db: Connection,
    target: Target,
    rerank: Rerank,
    found: Nearest,
    left_out: list[int],
    identical: list[int],
) -> Ranking:
    """Identical files, then the shortlist in its new order, then the rest in its old one."""
    ranking = found.ranking.without(left_out)
    is_identical = ranking.among(identical)
    first, others = ranking[is_identical], ranking[~is_identical]
    first = replace(first, distances=np.zeros(len(first)))
    head, tail = others[: rerank.shortlist], others[rerank.shortlist :]
    if not len(head):
        return first
    distances = rerank.distances(
        Shortlist(
            query=target.measure.query,
            vectors=found.vectors(head.positions),
            distances=head.distances,
        )
    )
    reranked = replace(head, distances=distances)[np.argsort(distances, kind="stable")]
    # Shifted, so that distances keep rising past the end of the shortlist.
    beyond = reranked.distances[-1] + (tail.distances - head.distances[-1])
    return first + reranked + replace(tail, distances=beyond)
