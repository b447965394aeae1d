"""Added folders that have moved as a whole: noticing that, and pointing them at their new place."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

from cbir.errors import BadOption, NotFound
from cbir.indexing.recognize import has_digest
from cbir.indexing.stamp import Stamp
from cbir.indexing.walk import File, is_there
from cbir.paths import AnyPath, existing_key, folder_key, from_key
from cbir.records import Move
from cbir.store import files, folders
from cbir.store.database import Database
from cbir.store.files import Known
from cbir.text import printable

_SAMPLED_PHOTOS = 48  # of a folder's photos. It is at a place that holds half of these.


def relocate(database: Database, old: AnyPath, new: AnyPath) -> None:
    target = existing_key(new)
    with database.reading() as db:
        source = _root_named(db, old)
        sample = files.sample_below(db, source, _SAMPLED_PHOTOS)
    if sample and not _holds(target, source, sample):
        nearby = [folder_key(Path(from_key(target)).parent), *_folders_in(target)]
        better = next((key for key in nearby if _holds(key, source, sample)), None)
        advice = (
            f"They are in {printable(from_key(better))}: choose that."
            if better
            else "Choose the folder that holds them, or add this one as a new folder."
        )
        raise BadOption(f"The photos of {printable(old)} are not in {printable(new)}. {advice}")
    with database.writing() as db:
        stored = folders.stored(db).keys()
        moving = {key for key in stored if key.startswith(source)}
        if {target + key.removeprefix(source) for key in moving} & (stored - moving):
            raise BadOption(f"{printable(new)} is indexed already. Remove it, or the old folder.")
        folders.relocate(db, source, target)


def find_move(database: Database, path: AnyPath) -> Move | None:
    """The offline folder whose photos are in a folder that is not added, or in a subfolder."""
    with database.reading() as db:
        scope = folders.scope(db)
        key = existing_key(path, or_among=scope.roots)
        away = [] if key in scope.roots else [root for root in scope.roots if not is_there(root)]
        samples = {root: files.sample_below(db, root, _SAMPLED_PHOTOS) for root in away}
        for root, sample in samples.items():
            for place in (key, *_folders_in(key)):
                if _holds(place, root, sample) and not folders.ids_below(db, place):
                    copied = any(
                        photo.inode != stamp.inode for photo, stamp in _found(place, root, sample)
                    )
                    return Move(from_key(root), from_key(place), copied)
    return None


class AbsentRoots:
    """The added folders that are out of reach during a scan, which need not have looked at them."""

    def __init__(self, db: Connection) -> None:
        self._roots = tuple(root for root in folders.scope(db).roots if not is_there(root))
        self._separate = folders.separate_roots(db)
        self._moved: dict[tuple[bytes, bytes], bool] = {}  # by root and new place

    def keeps_place(self, db: Connection, copy: File, photo: Known) -> bool:
        """Whether a photo is offline and stays so, though there is a new copy of it.

        It does unless its whole added folder was copied, which would double every photo.
        """
        roots = [root for root in self._roots if photo.key.startswith(root)]
        for root in () if copy.key.startswith(self._separate) else roots:
            inside = photo.key.removeprefix(root)
            place = copy.key.removesuffix(inside)
            if place.endswith(b"/") and self._has_moved(db, root, place):
                return False
        return photo.offline or bool(roots)

    def _has_moved(self, db: Connection, root: bytes, place: bytes) -> bool:
        """Files that are indexed there already do not count: that is a backup, kept up to date."""
        if (root, place) not in self._moved:
            sample = files.sample_below(db, root, _SAMPLED_PHOTOS)
            new = [
                photo
                for photo, _ in _found(place, root, sample)
                if not files.at(db, place + photo.folder_key.removeprefix(root), photo.name)
            ]
            self._moved[root, place] = _is_most(len(new), sample)
        return self._moved[root, place]


def _root_named(db: Connection, path: AnyPath) -> bytes:
    key = folders.resolve(db, path)
    if key not in folders.scope(db).roots:
        raise NotFound(f"{printable(path)} was not added itself. Give an added folder.")
    return key


def _holds(place: bytes, root: bytes, sample: Sequence[Known]) -> bool:
    return _is_most(len(list(_found(place, root, sample))), sample)


def _is_most(count: int, sample: Sequence[Known]) -> bool:
    return 2 * count >= len(sample) > 0


def _found(place: bytes, root: bytes, sample: Sequence[Known]) -> Iterator[tuple[Known, Stamp]]:
    """Those of a root's photos that are at the same path below another folder."""
    for photo in sample:
        key = place + photo.key.removeprefix(root)
        with suppress(OSError):
            stamp = Stamp.at(key)
            if stamp.size == photo.size and (
                stamp.modified == photo.modified or has_digest(key, photo.digest)
            ):
                yield photo, stamp


def _folders_in(key: bytes) -> list[bytes]:
    _, subfolders, _ = next(os.walk(from_key(key)), ("", [], []))
    return [key + os.fsencode(name) + b"/" for name in sorted(subfolders)]
