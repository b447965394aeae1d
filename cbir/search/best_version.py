"""Which version of a picture is the best: the fullest view, in color, with the most real detail."""

from collections.abc import Mapping
from sqlite3 import Connection

from cbir.errors import BadPicture
from cbir.matching.confirmation import Copy
from cbir.matching.softness import is_enlarged
from cbir.matching.versions import Advantage, apparent_rank, best_first
from cbir.matching.views import View, fullest
from cbir.records import Photo
from cbir.search.contents import Content, compare, second_is_better, turn_between
from cbir.search.examples import thumbnail_of
from cbir.workers import Workers

_MOST_COMPARISONS = 4  # of files for one search; at 12 megapixels each takes about half a second
_REMEMBERED = 1000  # comparisons, so that a page that is shown again reads no file


class Judge:
    """It uses the evidence of the search for duplicates, and reads files only where it must."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._known: dict[tuple[str, str], bool] = {}

    def best(self, db: Connection, copies: Mapping[Photo, Copy]) -> Photo:
        # Of identical files, one that is at hand stands for all.
        by_digest = {photo.digest: photo for photo in reversed(best_first(copies))}
        photos = [photo for photo in by_digest.values() if not photo.damaged]
        photos = photos or list(by_digest.values())
        # A screenshot counts only if all are screenshots, and then its pixels alone do.
        photos = [one for one in photos if not copies[one].on_screen] or best_first(photos)[:1]
        if len(photos) == 1:
            return photos[0]
        views = fullest([View(one, copies[one], thumbnail_of(db, one.id)) for one in photos])
        # Among equals, an edit is the one that is less like the query.
        views.sort(key=lambda v: (apparent_rank(v.photo), v.copy.turn != 0, v.copy.difference))
        return self._unbeaten(db, [view.photo for view in views])

    def _unbeaten(self, db: Connection, photos: list[Photo]) -> Photo:
        """The first that is not shown to be made from another, as an enlargement is."""
        leader, rival = 0, 1
        for _ in range(_MOST_COMPARISONS):
            if rival == len(photos):
                break
            if self._beats(db, photos[rival], photos[leader]):
                leader, rival = leader + 1, leader + 2
            else:
                rival += 1
        return photos[leader]

    def _beats(self, db: Connection, rival: Photo, leader: Photo) -> bool:
        if leader.camera and not rival.camera:  # the one with the tags came first
            return False
        key = rival.digest, leader.digest
        if (beats := self._known.get(key)) is None:
            first, second = Content.of(db, leader.id), Content.of(db, rival.id)
            if not (first and second) or turn_between(first, second) is None:
                return False
            try:
                beats = self._workers.call(_has_more_detail, second, first)
            except BadPicture:  # its drive is away, or it has changed
                return False
            if len(self._known) >= _REMEMBERED:
                self._known.clear()
            self._known[key] = beats
        return beats


def _has_more_detail(rival: Content, leader: Content) -> bool:
    """Runs in a worker. The leader has at least as many pixels."""
    found = compare(leader, rival)
    if found and second_is_better(found, leader, rival):
        return True
    if found and (Advantage.SOURCE in found.first or Advantage.UNPROVEN not in found.second):
        return False
    # Neither was made from the other, which a person must settle before anything is deleted.
    larger, smaller = leader.version(), rival.version()
    return (
        larger.facts.camera is None  # a lens may be soft, but it made up no pixels
        and larger.pixels > smaller.pixels
        and is_enlarged(larger.picture.image, smaller.picture.image)
    )
