"""The search for copies: candidates from ever further afield, and pixels to confirm them."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from cbir import metadata
from cbir.descriptors.sketch import SKETCH, unpacked
from cbir.matching.confirmation import SAME_PIXELS, Candidates, Confirmation, Copy
from cbir.matching.embedded import SCREEN_SIDE, has_grounds, photos_within
from cbir.matching.parts import LARGE_PARTS, SMALL_PARTS, Sweep
from cbir.matching.versions import are_two_shots
from cbir.measures.base import Array
from cbir.methods import COPY
from cbir.methods.base import Method
from cbir.methods.look import LOOK
from cbir.records import Photo
from cbir.search.best_version import Judge
from cbir.search.choice import searchable, stored
from cbir.search.examples import Example, cut, thumbnail_of
from cbir.search.memory import Memory
from cbir.search.nearest import Nearest, nearest
from cbir.search.selection import Selection
from cbir.store import photos, vectors

_SHORTLIST = 1200  # rows by their sketches, which is also the most copies that a search can find
_LOOK_ALIKES = 16  # the original of a crop, even a brightened one, is nearly always among ten
_MOST_EMBEDDED = 3  # photos of one screenshot that are searched for
_ALL_PARTS = LARGE_PARTS, SMALL_PARTS

_NONE_FOUND = (
    "The likeliest photos were checked, and none is this picture. That is no proof: a very small"
    " crop, a tilted copy or a heavy edit can be missed."
)
_QUERY_IS_BEST = "The photo that you searched with is the best version."


class Copies(NamedTuple):
    distances: dict[int, float]  # by id, nearest first; only identical files are at 0
    compared: int
    best: int | None = None  # None if there is only one version, or the best is the query's photo
    remark: str | None = None


class CopySearch:
    """One search for the copies of one picture."""

    def __init__(self, db: Connection, memory: Memory, selection: Selection, query: Example):
        self._db, self._memory, self._selection, self._query = db, memory, selection, query
        self._twins = photos.with_digest(db, query.digest) if query.digest else []
        self._own = photos.get(db, [query.left_out] if query.left_out else self._twins[:1])
        self._needless = [*self._twins, *(photo.id for photo in self._own)]
        self._sketch = query.vector(db, searchable(db, COPY))
        self._first_stage = self._nearest(COPY, self._sketch, _SHORTLIST)
        ids = self._first_stage.ranking.ids
        self._identical = [
            id for id in ids[np.isin(ids, self._twins)].tolist() if id != query.left_out
        ]

    def quick(self) -> Copies:
        """Edits of the whole picture, and crops that keep its colors and about half its area."""
        confirmation = self._by_sketch(self._query, self._sketch, self._first_stage, [LARGE_PARTS])
        return self._listed(self._of_one_shot(confirmation))

    def thorough(self, judge: Judge) -> Copies:
        """Smaller and edited crops too, and a screenshot's photos. The best version leads."""
        whole = self._by_sketch(self._query, self._sketch, self._first_stage, _ALL_PARTS)
        found = whole if whole.copies else self._embedded() or self._by_look(self._query, whole)
        if not (copies := self._of_one_shot(found)):
            listed = self._listed(copies)
            return listed._replace(remark=None if self._identical else _NONE_FOUND)
        best = judge.best(self._db, copies)
        # It leads the rest, so it takes the distance of the nearest.
        distance = min(copy.distance for copy in copies.values())
        leader = {best: copies.pop(best)._replace(distance=distance)}
        listed = self._listed(leader | copies)
        # The query's own file is a version too, unless only a part of it was searched for.
        own = {self._own[0]: SAME_PIXELS} if self._twins and found is whole else {}
        if judge.best(self._db, leader | own) == best:
            return listed._replace(best=best.id)
        return listed._replace(best=next(iter(self._identical), None), remark=_QUERY_IS_BEST)

    def _listed(self, copies: dict[Photo, Copy]) -> Copies:
        distances = dict.fromkeys(self._identical, 0.0)
        for photo, copy in sorted(copies.items(), key=lambda item: item[1].distance):
            distances[photo.id] = copy.distance
        return Copies(distances, self._first_stage.compared)

    def _nearest(self, method: Method, vector: Array, count: int) -> Nearest:
        selection, described = self._selection, searchable(self._db, method)
        blocks = self._memory.blocks(self._db, described, selection.low, selection.high)
        return nearest(
            blocks, method.measures[0].of(vector), selection, count + len(self._needless)
        )

    def _by_sketch(
        self, query: Example, sketch: Array, first_stage: Nearest, sweeps: Sequence[Sweep]
    ) -> Confirmation:
        ranking = first_stage.ranking.without(self._needless)
        thumbnail = partial(thumbnail_of, self._db)
        confirmation = Confirmation(unpacked(sketch), lambda: query.working.image, thumbnail)
        if len(ranking):
            rows = Candidates(ranking.ids, unpacked(first_stage.vectors(ranking.positions)))
            confirmation.check_shortlist(rows, ranking.distances, sweeps)
        return confirmation

    def _by_look(self, query: Example, confirmation: Confirmation) -> Confirmation:
        """Check the photos that look like it: a crop whose tones were changed has other colors."""
        look, sketches = stored(self._db, LOOK), stored(self._db, COPY).vector_set
        if confirmation.copies or confirmation.crowded or look.outdated or not sketches:
            return confirmation
        found = self._nearest(LOOK, query.vector(self._db, look), _LOOK_ALIKES)
        ids = found.ranking.without(self._needless).ids.tolist()
        kept = {id: sketch for id in ids if (sketch := vectors.get(self._db, sketches, id))}
        rows = Candidates(np.array(list(kept)), np.frombuffer(b"".join(kept.values()), SKETCH))
        confirmation.check_parts(rows, _ALL_PARTS)
        return confirmation

    def _embedded(self) -> Confirmation | None:
        """The copies of the largest photo in a screenshot that has any."""
        query = self._query
        if any(photo.camera for photo in self._own) or not has_grounds(query.working.image):
            return None
        screen = query.at_size(SCREEN_SIDE) if query.at_size else query.working.image
        for box in photos_within(screen)[:_MOST_EMBEDDED]:
            part = Example(partial(cut, screen, box))
            sketch = COPY.descriptor.describe(part.working)
            first_stage = self._nearest(COPY, sketch, _SHORTLIST)
            found = self._by_look(part, self._by_sketch(part, sketch, first_stage, _ALL_PARTS))
            if found.copies:
                return found
        return None

    def _of_one_shot(self, confirmation: Confirmation) -> dict[Photo, Copy]:
        """From a tripod, the frames of a burst differ only by noise. Their times tell them apart.

        A query with no time of its own takes that of the copy that it is most like.
        """
        found = confirmation.copies
        rows = photos.get(self._db, sorted(found, key=lambda id: (found[id].distance, id)))
        times = {photo: datetime.fromisoformat(photo.captured) for photo in rows if photo.captured}
        shot = (self._captured() or next(iter(times.values()))) if times else None
        return {
            photo: found[photo.id]
            for photo in rows
            if found[photo.id] is SAME_PIXELS or not are_two_shots(shot, times.get(photo))
        }

    def _captured(self) -> datetime | None:
        for photo in self._own:
            return datetime.fromisoformat(photo.captured) if photo.captured else None
        return metadata.embedded(self._query.data).captured if self._query.data else None
