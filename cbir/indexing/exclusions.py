"""Following an excluded folder when it, or a folder above it, is renamed or moved.

No single sign identifies a folder: names repeat, a deleted folder's inode is handed out again, and
a move to another drive changes it. So several must agree. No file in the folder is ever opened.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from sqlite3 import Connection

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


def fingerprint(key: bytes) -> Fingerprint | None:
    """What tells a folder from others, or None if it is not there."""
    try:
        inode = Stamp.of(os.stat(from_key(key))).inode
    except OSError:
        return None
    # Two marks a picture, so that one holds if it is renamed and the other if it gets a new time.
    marks = frozenset(
        images.digest(b"%d/%b" % (stamp.size, detail))[:_MARK_BYTES].hex()
        for name, stamp in _sample(key)
        for detail in (name, b"%d" % (stamp.modified // 10**9))
    )
    return Fingerprint(inode, marks)


def _sample(key: bytes) -> Iterator[tuple[bytes, Stamp]]:
    for name, path in islice(_pictures(key), _SAMPLED_PICTURES):
        with suppress(OSError):
            yield name, Stamp.of(os.stat(path))


def _pictures(key: bytes) -> Iterator[tuple[bytes, str]]:
    for folder, subfolders, names in islice(os.walk(from_key(key)), _SAMPLED_FOLDERS):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in filter(images.is_picture_name, sorted(names)):
            yield os.fsencode(name), from_key(folder_key(folder) + os.fsencode(name))


def follow(database: Database, found: Survey, progress: Progress) -> None:
    """Exclude each excluded folder where the survey met it, before any photo there is read."""
    with database.reading() as db:
        stored, roots = exclusions.stored(db), folders.scope(db).roots
    candidates: dict[bytes, Fingerprint] | None = None
    for key, exclusion in stored.items():
        known, here = exclusion.fingerprint, fingerprint(key)
        if here and (not known or here.inode == known.inode or _mostly_alike(here, known)):
            _update(database, key, exclusion, exclusion._replace(fingerprint=here, found=True))
            continue
        if candidates is None:
            candidates = _candidates(found, progress)
        with database.reading() as db:
            new_keys = _find(db, key, known, candidates)
        for new_key in new_keys:
            with database.writing() as db:
                if key in exclusions.stored(db):  # the user may have undone it meanwhile
                    exclusions.put(db, new_key, StoredExclusion(candidates[new_key], True, key))
        if new_keys and not here and found.has_looked_at(key):
            _update(database, key, exclusion, None)
        elif here and (new_keys or all(map(found.has_looked_at, roots))):
            # Another folder has taken the name that the user excluded. It stays out, and listed.
            _update(database, key, exclusion, StoredExclusion(here, True))
        else:  # its drive may come back, or it may turn up elsewhere
            _update(database, key, exclusion, exclusion._replace(found=here is not None))


def _update(
    database: Database, key: bytes, before: StoredExclusion, now: StoredExclusion | None
) -> None:
    if now != before:
        with database.writing() as db:
            if exclusions.remove(db, key) and now:
                exclusions.put(db, key, now)


def _candidates(found: Survey, progress: Progress) -> dict[bytes, Fingerprint]:
    """The folders that hold, at some depth, a file that is about to be read."""
    keys = {above for key in found.fresh.folders() for above in keys_above(key)}
    candidates = {}
    for key in sorted(keys):
        progress.check()
        if found.scope.covers(key) and key not in found.scope.roots and (seen := fingerprint(key)):
            candidates[key] = seen
    return candidates


def _find(
    db: Connection, key: bytes, known: Fingerprint | None, candidates: Mapping[bytes, Fingerprint]
) -> list[bytes]:
    """Where the folder is now. The surest kind of evidence that finds it decides."""
    namesakes = {other for other in candidates if last_name(other) == last_name(key)}
    if not known:  # it was never seen, so there is only its name to go by
        return [other for other in namesakes if _is_new(db, other)]
    sharing = {other for other, seen in candidates.items() if seen.marks & known.marks}
    alike = {other for other in sharing if _mostly_alike(candidates[other], known)}
    return (
        [other for other in namesakes | sharing if candidates[other].inode == known.inode]
        or [other for other in namesakes & sharing if _is_new(db, other)]
        or [other for other in _innermost(alike) if _is_new(db, other)]
    )


def _mostly_alike(first: Fingerprint, second: Fingerprint) -> bool:
    shared = len(first.marks & second.marks)
    return shared > 0 and 2 * shared >= max(len(first.marks), len(second.marks))


def _innermost(keys: set[bytes]) -> set[bytes]:
    """A folder's sample can be all from one subfolder, which is then the one that was meant."""
    return keys - {above for key in keys for above in keys_above(key) if above != key}


def _is_new(db: Connection, key: bytes) -> bool:
    """Whether a folder is new to the library, so that excluding it takes no photo away.

    People exclude the backup of a folder. When the backup goes, the folder must not stand in.
    """
    return not folders.totals(db, key).photos and not all(
        files.has_namesake(db, name, stamp.size) for name, stamp in _sample(key)
    )
