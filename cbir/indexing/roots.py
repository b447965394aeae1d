"""Choosing the library's folders, and forgetting photos. No file is ever touched."""

import os
import time
from collections.abc import Sequence

from cbir.errors import BadOption, NotFound
from cbir.paths import AnyPath, absolute, folder_key, from_key
from cbir.store import files, folders, skipped, window
from cbir.store.database import Database
from cbir.text import printable

MISSING_DAYS = 30
_FORGOTTEN_AT_ONCE = 2000  # so that other writers get their turn


def add(database: Database, paths: Sequence[AnyPath]) -> list[bytes]:
    """Make folders part of the library, all or none, and return their keys."""
    with database.reading() as db:
        known = folders.scope(db).roots
    keys = [_key_of(path, or_among=known) for path in paths]
    if new := set(keys).difference(known):
        with database.writing() as db:
            for key in new:
                folders.add_root(db, key)
                folders.remove_exclusion(db, key)
    return keys


def remove(database: Database, path: AnyPath) -> None:
    with database.writing() as db:
        key, scope = folders.resolve(db, path), folders.scope(db)
        if key not in scope.roots:
            raise NotFound(f"{printable(path)} was not added itself. Exclude it instead.")
        folders.remove_root(db, key)
        others = folders.scope(db).roots
        for exclusion in scope.exclusions:
            if not exclusion.startswith(others):
                folders.remove_exclusion(db, exclusion)
    tidy(database)


def exclude(database: Database, path: AnyPath) -> None:
    with database.writing() as db:
        key, roots = folders.resolve(db, path), folders.scope(db).roots
        if key in roots or not key.startswith(roots):
            raise BadOption("Only a subfolder can be excluded. Remove an added folder instead.")
        folders.add_exclusion(db, key)
    tidy(database)


def include(database: Database, path: AnyPath) -> None:
    with database.writing() as db:
        key = folders.resolve(db, path)
        if key not in folders.scope(db).exclusions:
            raise NotFound(f"{printable(path)} is not excluded. Check its name.")
        folders.remove_exclusion(db, key)


def relocate(database: Database, old: AnyPath, new: AnyPath) -> None:
    target = _key_of(new)
    with database.writing() as db:
        roots = folders.scope(db).roots
        # The old place may be written as on another system, which this one cannot resolve.
        source = folder_key(os.fspath(old).replace("\\", "/"))
        if source not in roots:
            source = folders.resolve(db, old)
        if source not in roots:
            raise NotFound(f"{printable(old)} was not added itself. Give an added folder.")
        moving = {key for key in folders.stored(db) if key.startswith(source)}
        staying = folders.stored(db).keys() - moving
        if any(target + key.removeprefix(source) in staying for key in moving):
            raise BadOption(f"{printable(new)} is indexed already. Remove it, or the old folder.")
        folders.relocate(db, source, target)


def forget(database: Database, offline: bool, missing: bool) -> int:
    with database.reading() as db:
        away = [folder.id for folder in folders.stored(db).values() if folder.offline and offline]
        ids = {
            *files.ids_in(db, away),
            *(files.missing_before(db, float("inf")) if missing else ()),
        }
    _forget(database, sorted(ids))
    return len(ids)


def tidy(database: Database) -> None:
    """Forget what is outside the chosen folders, and what has been missing for too long."""
    with database.reading() as db:
        covers = folders.scope(db).covers
        outside = [folder.id for key, folder in folders.stored(db).items() if not covers(key)]
        expired = files.missing_before(db, time.time() - MISSING_DAYS * 86_400)
        ids = files.ids_in(db, outside) + expired
        failures = [path for path in skipped.failures(db) if not covers(path)]
    _forget(database, ids)
    if failures:
        with database.writing() as db:
            skipped.remove(db, failures)


def _forget(database: Database, ids: list[int]) -> None:
    for start in range(0, len(ids), _FORGOTTEN_AT_ONCE):
        with database.writing() as db:
            files.forget(db, ids[start : start + _FORGOTTEN_AT_ONCE])
            folders.remove_empty(db)
            window.trim_log(db)


def _key_of(path: AnyPath, or_among: Sequence[bytes] = ()) -> bytes:
    """The key of a folder that is there, or that is known and may only be unplugged."""
    if os.fspath(path) and "\0" not in os.fspath(path):
        key = folder_key(absolute(path))
        if key in or_among or os.path.isdir(from_key(key)):
            return key
    raise NotFound(f"There is no folder '{printable(path)}'. Check its name, or plug in its drive.")
