"""Where the search for copies gets the photos that it checks."""

import math
from collections.abc import Iterable
from functools import partial
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from cbir.descriptors.planes import area
from cbir.descriptors.sketch import SKETCH, unpacked
from cbir.matching.confirmation import Candidates, Confirmation, Copy
from cbir.matching.parts import LARGE_PARTS, SMALL_PARTS, SURROUNDINGS
from cbir.matching.placement import SAME_LAYOUT, WHOLE
from cbir.measures.base import Array
from cbir.methods import COPY
from cbir.methods.base import Method
from cbir.methods.look import LOOK
from cbir.search.choice import searchable, stored
from cbir.search.examples import Example, thumbnail_of
from cbir.search.memory import Memory
from cbir.search.nearest import Nearest, nearest
from cbir.search.selection import Selection
from cbir.store import vectors

_SHORTLIST = 1200  # rows by their sketches, which is also the most copies that a search can find
_LOOK_ALIKES = 16  # the original of a crop, even a brightened one, is nearly always among ten
_NEAREST_IN_COLOR = 8  # that of a crop with its own colors is mostly among so many
_WIDER = 1.05  # times the query's area, from which a copy has a layout of its own


class Scope(NamedTuple):
    """The photos that may be copies."""

    db: Connection
    memory: Memory
    selection: Selection
    needless: list[int]  # the query's own photo, and those with the very same bytes

    def nearest(
        self, method: Method, vector: Array, count: int, within: float = math.inf
    ) -> Nearest:
        selection, described = self.selection, searchable(self.db, method)
        blocks = self.memory.blocks(self.db, described, selection.low, selection.high)
        measure = method.measures[0].of(vector)
        return nearest(blocks, measure, selection, count + len(self.needless), within)


class Finder:
    """Finds the copies of one picture, by their ids, in one of four ways."""

    def __init__(self, scope: Scope, query: Example, shortlist: int = _SHORTLIST) -> None:
        self._scope, self._query = scope, query
        vector = query.vector(scope.db, searchable(scope.db, COPY))
        self._sketch = unpacked(vector).copy()
        self.first_stage = scope.nearest(COPY, vector, shortlist)
        thumbnail = partial(thumbnail_of, scope.db)
        self._found = Confirmation(self._sketch, lambda: query.working.image, thumbnail)

    def whole_screens(self, same_photo: list[int]) -> dict[int, Copy]:
        """The copies of a screenshot itself. Its crops are among those with the same photo."""
        self._sketch["layouts"][1], self._sketch["inside"] = self._sketch["layouts"][0], WHOLE
        self._check_wholes()
        self._found.check_parts(self._unknown(same_photo), [LARGE_PARTS, SMALL_PARTS, SURROUNDINGS])
        return self._found.copies

    def quick(self) -> dict[int, Copy]:
        """Edits of the whole picture, and crops that keep its colors and about half its area."""
        self._found.check_parts(self._check_wholes(), [LARGE_PARTS])
        return self._found.copies

    def originals(self) -> dict[int, Copy]:
        """What a photo in a screenshot was made from, and the screenshots that show it."""
        rows = self._check_wholes()
        if found := len(self._found.copies):  # which may be a crop that was sent on
            self._check_further(rows.at(np.arange(len(rows.ids))[: found + _NEAREST_IN_COLOR]))
        else:
            self._check_further(rows.in_turn_with(self._look_alikes()))
        return self._found.copies

    def thorough(self) -> dict[int, Copy]:
        """All that can be found. No copy ends it, since none need be the original."""
        rows = self._check_wholes().in_turn_with(self._look_alikes())
        self._check_further(rows)
        # If it is a small crop itself, its own small crops are too little of the picture to list.
        if self._wider(SURROUNDINGS.smallest) is None:
            self._found.check_parts(rows, [SURROUNDINGS])
        return self._found.copies

    def _check_further(self, rows: Candidates) -> None:
        self._found.check_screenshots(rows)
        self._found.check_parts(rows, [LARGE_PARTS, SMALL_PARTS])
        # A gray edit has neither the colors nor the layout of a crop, but that of its original.
        if (widest := self._wider(_WIDER)) is not None:
            vector = sketches_of(self._scope.db, [widest]).sketches.view(np.uint8)
            alike = self._nearest(COPY, vector, within=1 - SAME_LAYOUT)
            self._found.check_parts(alike, [LARGE_PARTS, SMALL_PARTS])

    def _check_wholes(self) -> Candidates:
        """Check the first stage's rows as wholes, and give them in the order to look for parts."""
        ranking = self.first_stage.ranking.without(self._scope.needless)
        if not len(ranking):
            return self._unknown([])
        rows = Candidates(ranking.ids, unpacked(self.first_stage.vectors(ranking.positions)))
        self._found.check_wholes(rows, ranking.distances)
        return rows.by_color(self._sketch)

    def _look_alikes(self) -> Candidates:
        """A crop whose tones were changed has other colors, but still the look of its original."""
        look = stored(self._scope.db, LOOK)
        if look.outdated:
            return self._unknown([])
        return self._nearest(LOOK, self._query.vector(self._scope.db, look))

    def _wider(self, least: float) -> int | None:
        """The copy that shows the most, if that is at least so many times the query's area."""
        areas = {id: float(area(copy.box)) for id, copy in self._found.copies.items()}
        return max((id for id in areas if areas[id] > least), key=areas.__getitem__, default=None)

    def _nearest(self, method: Method, vector: Array, within: float = math.inf) -> Candidates:
        count = _LOOK_ALIKES + len(self._found.copies)
        ranking = self._scope.nearest(method, vector, count, within).ranking
        return self._unknown(ranking.ids.tolist())

    def _unknown(self, ids: Iterable[int]) -> Candidates:
        known = {*self._scope.needless, *self._found.copies}
        return sketches_of(self._scope.db, [id for id in ids if id not in known])


def sketches_of(db: Connection, ids: Iterable[int]) -> Candidates:
    """Those of these photos that have a sketch."""
    found = stored(db, COPY)
    vector_set = None if found.outdated else found.vector_set
    kept = {id: each for id in ids if vector_set and (each := vectors.get(db, vector_set, id))}
    return Candidates(np.fromiter(kept, np.int64), np.frombuffer(b"".join(kept.values()), SKETCH))
