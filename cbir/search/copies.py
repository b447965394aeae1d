"""The search for copies: which pictures are looked for, and how their copies are listed."""

from datetime import datetime, timedelta
from functools import partial
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from cbir import metadata
from cbir.descriptors.screens import has_grounds, photos_within, shown_photo
from cbir.matching.confirmation import SAME_PIXELS, Copy
from cbir.matching.versions import are_two_shots
from cbir.records import Photo
from cbir.search.best_version import Judge
from cbir.search.candidates import Finder, Scope
from cbir.search.examples import Example, cut
from cbir.search.memory import Memory
from cbir.search.selection import Selection
from cbir.store import photos

_MOST_SHOWN = 3  # photos of one screenshot that are searched for
_SHORTLIST_OF_SHOWN = 200  # for each of those; a screenshot keeps the colors of a photo
_LONGEST_BURST = timedelta(minutes=50)  # correcting a clock for its time zone moves it further

_NONE_FOUND = (
    "The likeliest photos were checked, and none is this picture. That is no proof: a very small"
    " crop, a tilted copy or a heavy edit can be missed."
)
_QUERY_IS_BEST = "The photo that you searched with is the best version."


class Copies(NamedTuple):
    distances: dict[int, float]  # by id, nearest first; only identical files are at 0
    compared: int
    best: int | None = None  # None if there is no copy, or the best version is the query's photo
    remark: str | None = None


class CopySearch:
    """One search for the copies of one picture."""

    def __init__(self, db: Connection, memory: Memory, selection: Selection, query: Example):
        self._db, self._query = db, query
        self._twins = photos.with_digest(db, query.digest) if query.digest else []
        self._own = photos.get(db, [query.left_out] if query.left_out else self._twins[:1])
        self._scope = Scope(db, memory, selection, [*self._twins, *(own.id for own in self._own)])
        self._finder = Finder(self._scope, query)
        ids = self._finder.first_stage.ranking.ids
        self._identical = [
            id for id in ids[np.isin(ids, self._twins)].tolist() if id != query.left_out
        ]

    def quick(self) -> Copies:
        """Edits of the whole picture, and crops that keep its colors and about half its area."""
        return self._listed(self._of_one_shot(self._finder.quick(), own_time=True))

    def thorough(self, judge: Judge) -> Copies:
        """Smaller and edited crops too, and screenshots. The best version leads."""
        from_camera = any(photo.camera for photo in self._own)
        shown = {} if from_camera else self._shown()
        if not from_camera and self._query.working.shared(shown_photo):
            found = self._finder.whole_screens([id for id in shown if shown[id].on_screen])
        else:
            found = self._finder.thorough()
        copies = self._of_one_shot(found, own_time=True)
        # A photo with a border or a backdrop seems to show one too, but that finds nothing new.
        if any(not copy.on_screen and id not in found for id, copy in shown.items()):
            screens = {photo: copy._replace(on_screen=True) for photo, copy in copies.items()}
            return self._led_by_best(screens | self._of_one_shot(shown, own_time=False), {}, judge)
        return self._led_by_best(copies, {self._own[0]: SAME_PIXELS} if self._twins else {}, judge)

    def _shown(self) -> dict[int, Copy]:
        """If the query is a screenshot, the copies of its largest photo that has an original."""
        query = self._query
        if not has_grounds(query.working.image):
            return {}
        screen = query.screen() if query.screen else query.working.image
        found: dict[int, Copy] = {}
        for box in photos_within(screen)[:_MOST_SHOWN]:
            photo = Example(partial(cut, screen, box))
            found |= Finder(self._scope, photo, _SHORTLIST_OF_SHOWN).originals()
            if not all(copy.on_screen for copy in found.values()):
                break
        return found

    def _led_by_best(
        self, copies: dict[Photo, Copy], own: dict[Photo, Copy], judge: Judge
    ) -> Copies:
        """`own` is the query's file, where that is a version too."""
        if not copies:
            return self._listed({})._replace(remark=None if self._identical else _NONE_FOUND)
        best = judge.best(self._db, copies)
        # It leads the rest, so it takes the distance of the nearest.
        distance = min(copy.distance for copy in copies.values())
        leader = {best: copies.pop(best)._replace(distance=distance)}
        listed = self._listed(leader | copies)
        if judge.best(self._db, leader | own) == best:
            return listed._replace(best=best.id)
        return listed._replace(best=next(iter(self._identical), None), remark=_QUERY_IS_BEST)

    def _listed(self, copies: dict[Photo, Copy]) -> Copies:
        distances = dict.fromkeys(self._identical, 0.0)
        for photo, copy in sorted(copies.items(), key=lambda item: item[1].distance):
            distances[photo.id] = copy.distance
        return Copies(distances, self._finder.first_stage.compared)

    def _of_one_shot(self, found: dict[int, Copy], own_time: bool) -> dict[Photo, Copy]:
        """From a tripod, the frames of a burst differ only by noise. Their times tell them apart.

        A query with no time of its own takes that of the copy that it is most like. The time of a
        screenshot says nothing about the photo that it shows.
        """
        rows = photos.get(self._db, sorted(found, key=lambda id: (found[id].distance, id)))
        times = {
            photo: time
            for photo in rows
            if (time := time_of_capture(photo)) and not found[photo.id].on_screen
        }
        if times:
            shot = (self._captured() if own_time else None) or next(iter(times.values()))
            rows = [
                photo
                for photo in rows
                if found[photo.id] is SAME_PIXELS or not _in_one_burst(shot, times.get(photo, shot))
            ]
        return {photo: found[photo.id] for photo in rows}

    def _captured(self) -> datetime | None:
        if self._own:
            return time_of_capture(self._own[0])
        return metadata.embedded(self._query.data).captured if self._query.data else None


def time_of_capture(photo: Photo) -> datetime | None:
    return datetime.fromisoformat(photo.captured) if photo.captured else None


def _in_one_burst(first: datetime, second: datetime) -> bool:
    return are_two_shots(first, second) and abs(first - second) < _LONGEST_BURST
