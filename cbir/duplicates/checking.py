"""Which photos of a card or an old disk does the library hold already?

People format the card. So a match counts only if its file lies elsewhere and was read just now.
"""

import os
import threading
from pathlib import Path
from typing import NamedTuple

from cbir import images
from cbir.descriptors.base import WorkingImage
from cbir.descriptors.sketch import sketch, unpacked
from cbir.duplicates.candidates import Lookup
from cbir.duplicates.companions import Companion
from cbir.duplicates.identity import is_one_file
from cbir.duplicates.inventory import pictures_to_check
from cbir.duplicates.labels import LabelReader
from cbir.duplicates.places import trash_of
from cbir.duplicates.reasons import reasons, sentence
from cbir.duplicates.rechecking import fault_on_disk
from cbir.duplicates.records import CheckReport, Identical, Same, Unmatched
from cbir.errors import BadPicture
from cbir.indexing.pipeline import in_batches
from cbir.jobs import Progress
from cbir.matching.difference import nearest_turn
from cbir.matching.versions import NONE, Advantage, Comparison
from cbir.measures.base import Array
from cbir.paths import AnyPath, existing_key, folder_key, from_key
from cbir.search.contents import Content, compare, turn_between
from cbir.store import duplicates, files
from cbir.store.database import Database
from cbir.workers import Workers

# Of a photo's look-alikes, such as the frames of a burst, so many are ranked by their thumbnails,
# and the files of the first few are compared with it.
_MOST_RANKED, _MOST_COMPARED = 100, 8


def check(database: Database, folder: AnyPath, progress: Progress) -> CheckReport:
    key = existing_key(folder)
    report = CheckReport(from_key(key))
    pictures = pictures_to_check(key, report, progress)
    progress.begin("Checking photos", len(pictures))
    with Workers(background=True) as workers:
        checker = _Checker(database, key, workers)
        for batch in in_batches(checker.check, pictures, workers.count + 1, progress):
            for path, outcome in batch:
                if isinstance(outcome, Identical):
                    report.identical.append(outcome)
                elif isinstance(outcome, Same):
                    report.same.append(outcome)
                elif isinstance(outcome, Unmatched):
                    report.new.append(outcome)
                else:
                    report.skipped.append(Unmatched(path, outcome))
    return report


class _Examined(NamedTuple):
    content: Content
    sketch: Array | None  # None if the file holds more than its pixels


def _examine(path: str) -> _Examined:
    """Runs in a worker."""
    data = images.read(path)
    picture = images.decode(data)
    size, thumbnail = (picture.width, picture.height), images.thumbnail(picture.image)
    content = Content(images.digest(data), [path], len(data), size, thumbnail)
    comparable = not picture.compound and picture.format != "RAW"
    return _Examined(content, sketch(WorkingImage(picture.image)) if comparable else None)


class _Checker:
    """Any thread may use it."""

    def __init__(self, database: Database, key: bytes, workers: Workers) -> None:
        self._database, self._key, self._workers = database, key, workers
        self._lookup: Lookup | None = None  # a card of identical files needs none
        self._loading = threading.Lock()
        self._labels = LabelReader()

    def check(self, path: str) -> Identical | Same | Unmatched | str:
        """Text says why the file could not be checked."""
        doubts: list[str] = []  # why a match does not count
        try:
            found = self._identical(path, doubts) or self._same(path, doubts)
        except OSError as error:
            return f"It cannot be read ({error.strerror})."
        except BadPicture as error:  # such as a new camera's RAW file, which must be copied too
            doubts.append(str(error))
            found = None
        return found or Unmatched(path, doubts[0] if doubts else "The library has no copy of it.")

    def _identical(self, path: str, doubts: list[str]) -> Identical | Same | None:
        with self._database.reading() as db:
            if not files.has_size(db, os.stat(path).st_size):
                return None
            digest = images.file_digest(path)
            matches = [file.path for file in duplicates.with_digest(db, digest)]
        match = self._first_sound(path, matches, digest, doubts)
        if match and self._has_more_labels(path, match):
            return self._as_same(path, Comparison(NONE, NONE), match)
        return Identical(path, match) if match else None

    def _same(self, path: str, doubts: list[str]) -> Same | None:
        own, sketched = self._workers.call(_examine, path)
        best: tuple[Comparison, str] | None = None
        for other in () if sketched is None else self._candidates(own, sketched):
            if turn_between(own, other) is None:
                continue
            if not (match := self._first_sound(path, other.paths, other.digest, doubts)):
                continue
            found = self._workers.call(compare, own, other._replace(paths=[match]))
            if found and Advantage.SMALL_PRINT in found.first | found.second:
                doubts.append(
                    f"It may differ in small print from a picture in {os.path.dirname(match)}."
                )
            elif found and (best is None or found.first < best[0].first):
                best = found, match
                if not found.first:
                    break
        return best and self._as_same(path, *best)

    def _candidates(self, own: Content, sketched: Array) -> list[Content]:
        with self._database.reading() as db:
            with self._loading:
                self._lookup = self._lookup or Lookup(db)
            ids = self._lookup.near(db, unpacked(sketched), _MOST_RANKED)
            found = [one for id in ids if (one := Content.of(db, id)) and one.digest != own.digest]
        if len(found) > 1:
            thumbnail = images.open_thumbnail(own.thumbnail)
            found.sort(
                key=lambda one: nearest_turn(thumbnail, images.open_thumbnail(one.thumbnail))
            )
        return found[:_MOST_COMPARED]

    def _has_more_labels(self, path: str, match: str) -> bool:
        return not self._labels.of(path) <= self._labels.of(match)

    def _as_same(self, path: str, found: Comparison, match: str) -> Same:
        labels = Companion.LABELS if self._has_more_labels(path, match) else 0
        if not (more := reasons(found.first, labels)):
            return Same(path, match, "library", None)
        holds_less = found.second or self._has_more_labels(match, path)
        return Same(path, match, "neither" if holds_less else "folder", sentence(more))

    def _first_sound(
        self, path: str, matches: list[str], digest: bytes, doubts: list[str]
    ) -> str | None:
        for match in matches:
            if not (fault := self._fault(path, match, digest)):
                return match
            doubts.append(f"The library's copy in {os.path.dirname(match)} {fault}.")
        return None

    def _fault(self, path: str, match: str, digest: bytes) -> str | None:
        folder = Path(os.path.realpath(match)).parent
        if folder_key(folder).startswith(self._key):
            return "lies in the checked folder"
        if trash_of(folder_key(folder)):
            return "lies in a trash folder"
        if fault := fault_on_disk(match, digest):
            return fault
        return "is this very file" if is_one_file(os.stat(path), os.stat(match)) else None
