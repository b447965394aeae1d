"""Choosing the library's folders. No file is ever touched."""

import time
from collections.abc import Sequence

from cbir.errors import BadOption, FolderMoved, NotFound
from cbir.indexing.exclusions import fingerprint, is_named_after
from cbir.indexing.forgetting import tidy
from cbir.indexing.relocation import find_move
from cbir.paths import AnyPath, existing_key
from cbir.records import Removal
from cbir.store import exclusions, folders
from cbir.store.database import Database
from cbir.store.exclusions import StoredExclusion
from cbir.text import printable


def add(database: Database, paths: Sequence[AnyPath], separate: bool = False) -> list[bytes]:
    """Make folders part of the library, all or none, and return their keys."""
    with database.reading() as db:
        known = folders.scope(db).roots
    keys = [existing_key(path, or_among=known) for path in paths]
    for path in () if separate else paths:
        # The very same files would be recognized as moved. Copies would double every photo.
        if (move := find_move(database, path)) and move.copied:
            raise FolderMoved(
                f"{printable(move.new)} holds the photos of {printable(move.old)}, which is"
                " offline. Relocate that folder if it has moved, or add this one as separate."
            )
    if new := set(keys).difference(known):
        with database.writing() as db:
            for key in new:
                folders.add_root(db, key, separate)
                exclusions.remove(db, key)
    return keys


def remove(database: Database, path: AnyPath) -> Removal:
    with database.writing() as db:
        key, scope = folders.resolve(db, path), folders.scope(db)
        if key not in scope.roots:
            raise NotFound(f"{printable(path)} was not added itself. Exclude it instead.")
        folders.remove_root(db, key)
        others = folders.scope(db).roots
        for exclusion in scope.exclusions:
            if not exclusion.startswith(others):
                exclusions.remove(db, exclusion)
    return _take_out(database, key)


def exclude(database: Database, path: AnyPath) -> Removal:
    with database.writing() as db:
        key, roots = folders.resolve(db, path), folders.scope(db).roots
        if key in roots or not key.startswith(roots):
            raise BadOption("Only a subfolder can be excluded. Remove an added folder instead.")
        seen = fingerprint(key)
        if seen or key not in exclusions.stored(db):
            exclusions.put(db, key, StoredExclusion(seen, seen is not None, time.time_ns()))
    return _take_out(database, key)


def _take_out(database: Database, key: bytes) -> Removal:
    """Forget a folder's photos, but for those that another added folder covers."""
    with database.reading() as db:
        before = folders.totals(db, key).photos
    tidy(database)
    with database.reading() as db:
        kept = folders.totals(db, key).photos
    return Removal(removed=max(before - kept, 0), kept=kept)


def include(database: Database, path: AnyPath) -> None:
    with database.writing() as db:
        key = folders.resolve(db, path)
        if not exclusions.remove(db, key):
            raise NotFound(f"{printable(path)} is not excluded. Check its name.")
        # It may be a copy of another excluded folder, which must not take it away again.
        for other, exclusion in exclusions.stored(db).items():
            if is_named_after(key, other):
                exclusions.put(db, other, exclusion._replace(since=time.time_ns()))
