"""Following an excluded folder when it, or a folder above it, is renamed, moved or copied.

No single sign identifies a folder: names repeat, a deleted folder's inode is handed out again, and
a move to another drive changes it. So several must agree. No file in the folder is ever opened.
"""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import islice
from sqlite3 import Connection

from cbir import images
from cbir.indexing.stamp import Stamp
from cbir.indexing.survey import Survey
from cbir.indexing.walk import is_there
from cbir.jobs import Progress
from cbir.paths import folder_key, from_key, keys_above, last_name
from cbir.store import exclusions, files, folders
from cbir.store.database import Database
from cbir.store.exclusions import Fingerprint, StoredExclusion
from cbir.store.text_index import words

# A fingerprint is taken at every scan, so it looks at no more than this.
_SAMPLED_PICTURES = 32
_SAMPLED_FOLDERS = 32
_MARK_BYTES = 8

_Places = dict[bytes, Fingerprint]


def fingerprint(key: bytes) -> Fingerprint | None:
    """What tells a folder from others, or None if it is not there."""
    try:
        folder = Stamp.at(key)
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
            yield name, Stamp.at(folder + name)


def _pictures(key: bytes) -> Iterator[tuple[bytes, bytes]]:
    for folder, subfolders, names in islice(os.walk(from_key(key)), _SAMPLED_FOLDERS):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in filter(images.is_picture_name, sorted(names)):
            yield folder_key(folder), os.fsencode(name)


def _mostly_alike(first: Fingerprint, second: Fingerprint) -> bool:
    """Whether about half the marks are shared, which is one for each picture."""
    shared = len(first.marks & second.marks)
    return shared > 0 and shared >= max(len(first.marks), len(second.marks)) // 2


def is_named_after(key: bytes, original: bytes) -> bool:
    """As backups and file managers name a copy: "Trip", "Trip (1)" or "Copy of Trip"."""
    name, other = (" ".join(words(os.fsdecode(last_name(each)))) for each in (original, key))
    return f" {name} " in f" {other} "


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
        self._fingerprint = cache(fingerprint)

    def follow(self, key: bytes, before: StoredExclusion) -> None:
        known, here = before.fingerprint, self._fingerprint(key)
        since = before.since if known else time.time_ns()
        looked_at = self._found.has_looked_at
        now: StoredExclusion | None
        if here and (not known or 0 != here.inode == known.inode or _mostly_alike(here, known)):
            # The old name can lead to it even after a move: through a link, or in another case.
            places = {
                other: seen for other, seen in self._with_inode(here.inode).items() if seen == here
            }
            known, now = here, before._replace(fingerprint=here, found=True, since=since)
        else:
            places = self._find(key, known)
            if known and not places and self._may_have_moved(key, before):
                places = self._alike(known)
            if here and (places or all(map(looked_at, self._found.scope.roots))):
                now = StoredExclusion(here, True, time.time_ns())  # another folder took its name
            elif places and looked_at(key):
                now = None
            else:  # its drive may come back, or it may turn up elsewhere
                now = before._replace(found=here is not None)
        if known:
            places |= self._copies(key, known, since)
        if places or now != before:
            followed = {at: StoredExclusion(seen, True, since, key) for at, seen in places.items()}
            self._store(key, followed | ({key: now} if now else {}))

    def _store(self, key: bytes, successors: dict[bytes, StoredExclusion]) -> None:
        with self._database.writing() as db:
            if exclusions.remove(db, key):  # unless the user has undone it meanwhile
                for place, exclusion in successors.items():
                    exclusions.put(db, place, exclusion)

    def _find(self, key: bytes, known: Fingerprint | None) -> _Places:
        """Where a folder is now, by its inode or else by its name."""
        namesakes = {other for other in self._to_read if last_name(other) == last_name(key)}
        if not known:  # it was never seen, so there is only its name to go by
            return self._new_among(namesakes)
        sharing = {
            other
            for other, seen in self._fingerprints(namesakes).items()
            if seen.marks & known.marks
        }
        with_inode = {
            other: seen
            for other, seen in self._with_inode(known.inode).items()
            if seen.marks & known.marks or last_name(other) == last_name(key)
        }
        return with_inode or self._new_among(sharing)

    def _may_have_moved(self, key: bytes, before: StoredExclusion) -> bool:
        """Not if only its drive is away, or if it was a copy of a folder that is still there."""
        roots = (root for root in self._found.scope.roots if key.startswith(root))
        is_away = self._found.state_of(key) != "online" or not any(map(is_there, roots))
        return not (is_away or (before.moved_from and self._fingerprint(before.moved_from)))

    def _alike(self, known: Fingerprint) -> _Places:
        """Where a folder is now that has another inode and another name."""
        to_read = self._fingerprints(self._to_read)
        alike = {other for other, seen in to_read.items() if _mostly_alike(seen, known)}
        # A folder's sample can be all from one subfolder, which is then the one that was meant.
        alike -= {above for other in alike for above in keys_above(other)[:-1]}
        return self._new_among(alike)

    def _copies(self, key: bytes, known: Fingerprint, since: int) -> _Places:
        """The copies that were made of a folder while it was excluded.

        An older twin may be the original, of which the backup was excluded. A wholly new name is
        how people file photos that they take out of an excluded inbox.
        """
        named = self._fingerprints(other for other in self._to_read if is_named_after(other, key))
        return self._new_among(
            other
            for other, seen in named.items()
            if _mostly_alike(seen, known)
            and any(stamp.changed > since for _, stamp in _sample(other))
        )

    def _with_inode(self, inode: int) -> _Places:
        inodes = self._found.inodes if inode else {}  # 0 where a file system has none
        return self._fingerprints(key for key, other in inodes.items() if other == inode)

    @cached_property
    def _to_read(self) -> set[bytes]:
        """The folders that hold, at some depth, a file that is about to be read."""
        keys = {above for key in self._found.fresh.folders() for above in keys_above(key)}
        return keys & self._found.inodes.keys()

    def _fingerprints(self, keys: Iterable[bytes]) -> _Places:
        places = {}
        for key in set(keys).difference(self._found.scope.roots):  # adding a folder overrules
            self._progress.check()
            if seen := self._fingerprint(key):
                places[key] = seen
        return places

    def _new_among(self, keys: Iterable[bytes]) -> _Places:
        """The folders that are new to the library, so that excluding them takes no photo away.

        People exclude the backup of a folder. When the backup goes, the folder must not stand in.
        """
        with self._database.reading() as db:
            return {
                key: seen
                for key, seen in self._fingerprints(keys).items()
                if not (folders.totals(db, key).photos or _holds_known_photos(db, key))
            }


def _holds_known_photos(db: Connection, key: bytes) -> bool:
    """Whether the library has all of a folder's pictures, or most were moved to it from there."""
    namesakes = [files.namesakes(db, name, stamp.size) for name, stamp in _sample(key)]
    moved = sum(
        any(not os.path.exists(from_key(photo.key)) for photo in photos) for photos in namesakes
    )
    return all(namesakes) or 2 * moved >= len(namesakes)
