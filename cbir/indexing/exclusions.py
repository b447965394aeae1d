"""Following an excluded folder when it, or a folder above it, is renamed or moved.

No single sign identifies a folder: names repeat, a deleted folder's inode is handed out again, and
a move to another drive changes it. So several must agree. No file in the folder is ever opened.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice

from cbir import images
from cbir.indexing.stamp import Stamp
from cbir.indexing.survey import Survey
from cbir.jobs import Progress
from cbir.paths import folder_key, from_key, keys_above, last_name
from cbir.store import exclusions, files, folders
from cbir.store.database import Database
from cbir.store.exclusions import Fingerprint, StoredExclusion

# A fingerprint is taken at every scan, so it looks at no more than this.
_SAMPLED_PICTURES = 32
_SAMPLED_FOLDERS = 32
_MARK_BYTES = 8

_Places = dict[bytes, Fingerprint]


def fingerprint(key: bytes) -> Fingerprint | None:
    """What tells a folder from others, or None if it is not there."""
    try:
        folder = Stamp.of(os.stat(from_key(key)))
    except OSError:
        return None
    marks = {_mark(folder.inode, folder.modified)}  # all that a folder without pictures has
    for name, stamp in _sample(key):
        # One of these holds if the picture is renamed, and the other if a copy gets a new time.
        marks |= {_mark(stamp.size, stamp.modified // 10**9), _mark(stamp.size, name)}
    return Fingerprint(folder.inode, frozenset(marks))


def _mark(*facts: int | bytes) -> str:
    return images.digest(repr(facts).encode())[:_MARK_BYTES].hex()


def _sample(key: bytes) -> Iterator[tuple[bytes, Stamp]]:
    for folder, name in islice(_pictures(key), _SAMPLED_PICTURES):
        with suppress(OSError):
            yield name, Stamp.of(os.stat(from_key(folder + name)))


def _pictures(key: bytes) -> Iterator[tuple[bytes, bytes]]:
    for folder, subfolders, names in islice(os.walk(from_key(key)), _SAMPLED_FOLDERS):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in filter(images.is_picture_name, sorted(names)):
            yield folder_key(folder), os.fsencode(name)


def _mostly_alike(first: Fingerprint, second: Fingerprint) -> bool:
    """Whether about half the marks are shared, which is one for each picture."""
    shared = len(first.marks & second.marks)
    return shared > 0 and shared >= max(len(first.marks), len(second.marks)) // 2


def follow(database: Database, found: Survey, progress: Progress) -> None:
    """Exclude each excluded folder where the survey met it, before any photo there is read."""
    with database.reading() as db:
        stored = exclusions.stored(db)
    follower = _Follower(database, found, progress)
    for key, exclusion in stored.items():
        follower.follow(key, exclusion)


class _Follower:
    def __init__(self, database: Database, found: Survey, progress: Progress) -> None:
        self._database, self._found, self._progress = database, found, progress

    def follow(self, key: bytes, before: StoredExclusion) -> None:
        known, here = before.fingerprint, fingerprint(key)
        now: StoredExclusion | None
        if here and (not known or 0 != here.inode == known.inode or _mostly_alike(here, known)):
            # The old name can lead to it even after a move: through a link, or in another case.
            places = {
                other: seen for other, seen in self._with_inode(here.inode).items() if seen == here
            }
            now = before._replace(fingerprint=here, found=True)
        else:
            places = self._find(key, known)
            looked_at = self._found.has_looked_at
            if here and (places or all(map(looked_at, self._found.scope.roots))):
                now = StoredExclusion(here, True)  # another folder with the name that was excluded
            elif places and looked_at(key):
                now = None
            else:  # its drive may come back, or it may turn up elsewhere
                now = before._replace(found=here is not None)
        if places or now != before:
            self._store(key, now, places)

    def _store(self, key: bytes, now: StoredExclusion | None, places: _Places) -> None:
        with self._database.writing() as db:
            if not exclusions.remove(db, key):  # the user has undone it meanwhile
                return
            if now:
                exclusions.put(db, key, now)
            for place, seen in places.items():
                exclusions.put(db, place, StoredExclusion(seen, True, moved_from=key))

    def _find(self, key: bytes, known: Fingerprint | None) -> _Places:
        """Where a folder is now. The surest kind of evidence that finds it decides."""
        namesakes = {other for other in self._to_read if last_name(other) == last_name(key)}
        if not known:  # it was never seen, so there is only its name to go by
            return self._new_among(namesakes)
        sharing = {other for other, seen in self._to_read.items() if seen.marks & known.marks}
        alike = {other for other in sharing if _mostly_alike(self._to_read[other], known)}
        # A folder's sample can be all from one subfolder, which is then the one that was meant.
        alike -= {above for other in alike for above in keys_above(other)[:-1]}
        with_inode = {
            other: seen
            for other, seen in self._with_inode(known.inode).items()
            if seen.marks & known.marks or last_name(other) == last_name(key)
        }
        return with_inode or self._new_among(namesakes & sharing) or self._new_among(alike)

    def _with_inode(self, inode: int) -> _Places:
        inodes = self._found.inodes if inode else {}  # 0 where a file system has none
        return self._fingerprints({key for key, other in inodes.items() if other == inode})

    @cached_property
    def _to_read(self) -> _Places:
        """The folders that hold, at some depth, a file that is about to be read."""
        keys = {above for key in self._found.fresh.folders() for above in keys_above(key)}
        return self._fingerprints(keys & self._found.inodes.keys())

    def _fingerprints(self, keys: set[bytes]) -> _Places:
        places = {}
        for key in keys.difference(self._found.scope.roots):  # adding a folder overrules
            self._progress.check()
            if seen := fingerprint(key):
                places[key] = seen
        return places

    def _new_among(self, keys: set[bytes]) -> _Places:
        """The folders that are new to the library, so that excluding them takes no photo away.

        People exclude the backup of a folder. When the backup goes, the folder must not stand in.
        """
        with self._database.reading() as db:
            return {
                key: self._to_read[key]
                for key in keys
                if not folders.totals(db, key).photos
                and not all(
                    files.has_namesake(db, name, stamp.size) for name, stamp in _sample(key)
                )
            }
