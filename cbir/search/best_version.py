"""Which version of a picture is the best: the fullest view, in color, with the most real detail."""

from collections.abc import Mapping
from sqlite3 import Connection

from cbir.errors import BadPicture
from cbir.matching.confirmation import Copy
from cbir.matching.versions import Advantage, Comparison, apparent_rank, best_first
from cbir.matching.views import View, fullest
from cbir.records import Photo
from cbir.search.contents import Content, compare, second_is_better, turn_between
from cbir.search.examples import thumbnail_of
from cbir.store import comparisons
from cbir.workers import Workers

_MOST_COMPARISONS = 4  # of files for one search; at 12 megapixels each takes about half a second
_REMEMBERED = 1000  # comparisons, so that a page that is shown again reads no file


class Judge:
    """It uses the evidence of the search for duplicates, and reads files only where it must."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._known: dict[tuple[bytes, bytes], Comparison | None] = {}

    def best(self, db: Connection, copies: Mapping[Photo, Copy]) -> Photo:
        # Of identical files, one that is at hand stands for all.
        by_digest = {photo.digest: photo for photo in reversed(best_first(copies))}
        photos = [photo for photo in by_digest.values() if not photo.damaged]
        photos = photos or list(by_digest.values())
        if len(photos) == 1:
            return photos[0]
        views = fullest([View(one, copies[one], thumbnail_of(db, one.id)) for one in photos])
        # Among equals, an edit is the one that is less like the query.
        views.sort(key=lambda v: (apparent_rank(v.photo), v.copy.turn != 0, v.copy.difference))
        return self._unbeaten(db, views).photo

    def _unbeaten(self, db: Connection, views: list[View]) -> View:
        """The first that is not shown to be made from another, as an enlargement is."""
        leader, rival = 0, 1
        for _ in range(_MOST_COMPARISONS):
            if rival == len(views):
                break
            if self._beats(db, views[rival], views[leader]):
                leader, rival = leader + 1, leader + 2
            else:
                rival += 1
        return views[leader]

    def _beats(self, db: Connection, rival: View, leader: View) -> bool:
        from_camera = leader.photo.camera is not None
        if from_camera and rival.photo.camera is None:  # the one with the tags came first
            return False
        first, second = Content.of(db, leader.photo.id), Content.of(db, rival.photo.id)
        if not (first and second and (found := self._comparison(db, first, second))):
            return False
        # Either the larger is a blurred enlargement, or the smaller was sharpened. The files
        # cannot tell which, but such an edit is the one that is less like the query.
        sharper = Advantage.SHARPNESS in found.second and Advantage.SOURCE not in found.first
        if sharper and not from_camera and rival.copy.distance < leader.copy.distance:
            return True
        return second_is_better(found, first, second)

    def _comparison(self, db: Connection, first: Content, second: Content) -> Comparison | None:
        key = first.digest, second.digest
        known = comparisons.among(db, key) | self._known
        if key in known:
            return known[key]
        try:
            edited = turn_between(first, second) is None
            found = None if edited else self._workers.call(compare, first, second)
        except BadPicture:  # its drive is away, or it has changed
            return None
        self._known = (self._known if len(self._known) < _REMEMBERED else {}) | {key: found}
        return found
